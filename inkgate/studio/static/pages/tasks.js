// An agent's tasks: taking one away to be answered, and handing the answer in.

import { download, get } from "../api.js";
import { copyable } from "../copying.js";
import { h, joined } from "../dom.js";
import { ask } from "../forms.js";
import { stageNames } from "../progress.js";
import { _, nameOf, pick, terms } from "../say.js";
import { link, route } from "../stage.js";
import { button, empty, heading, modal, pager, send, stop } from "../widgets.js";

export const load = ({ params }) => get("tasks", params);

export const draw = (tasks) =>
  h(
    ".column",
    heading(
      _("Inbox"),
      h("h1", _("An agent’s tasks")),
      h("p.lead", _("Give each task to a fresh chat that has seen nothing else of the book, and bring its answer back.")),
    ),
    tasks.rows.length
      ? tasks.rows.map(entry)
      : empty(_("No task waits for an answer."), h("a.button", { href: link("inbox") }, _("Inbox"))),
    pager(tasks),
  );

const seriesOf = ({ target, stage, job }) => `${target}.${stage}.${job}`;

function titleOf({ target, stage, job }) {
  const whose = terms("role")[job.match(/^[a-z]*/)[0]] ?? (target !== "reading" && stageNames()[stage]);
  return joined([nameOf(`${target}`), whose]).join("");
}

const entry = (task) =>
  h(
    "article.entry",
    stop(`task-${task.task}`),
    h("span.numeral", Number.isInteger(task.target) ? task.target : "§"),
    h(
      "div",
      h("h3", titleOf(task)),
      task.refused && h("p.warning", _("Try {number}.", task), " ", pick(task.refused)),
    ),
    h(
      ".actions",
      button(_("See the task"), () => see(task)),
      button(_("Hand in the answer"), () => handIn(task), { kind: "primary" }),
    ),
  );

async function see(task) {
  const { text } = await get("tasks/text", { task: task.task });
  const save = button(_("Download"), () => download("tasks/file", { task: task.task }));
  modal(titleOf(task), copyable(text, titleOf(task), save));
}

/** A refused answer stays in the dialog. Once it is mended, it is the answer to the task as it was asked again. */
function handIn(task) {
  async function run({ answer, upload }) {
    try {
      await send("tasks/answer", { task: task.task, answer, upload: upload || null });
    } catch (refusal) {
      const { rows } = await load(route());
      task = rows.find((row) => seriesOf(row) === seriesOf(task) && row.number === task.number + 1) ?? task;
      throw refusal;
    }
  }
  ask(titleOf(task), {
    memory: `answer.${seriesOf(task)}`,
    fields: [
      { name: "answer", type: "text", label: _("Paste the answer") },
      { name: "upload", type: "file", label: _("Or choose its file") },
    ],
    confirm: _("Hand in the answer"),
    run,
  });
}
