// For those who look: what the models were told and what they answered, the hashes, and running one step again.

import { get } from "../api.js";
import { fill, h, joined } from "../dom.js";
import { ask, reason } from "../forms.js";
import { stageNames } from "../progress.js";
import { _, figure, inBook, pick, when } from "../say.js";
import { button, segments } from "../widgets.js";
import { decide } from "./decisions.js";

const roleNames = () => ({ writer: _("The writer"), others: _("The editor and reviewers"), planner: _("The planner") });

async function fillFrom(element, content) {
  fill(element, await content().catch((error) => h("p.warning", error.message)));
}

/** It asks the studio for nothing until it is opened. */
function folded(id, summary, content) {
  const inside = h("div");
  const ontoggle = ({ target }) => target.open && !inside.firstChild && fillFrom(inside, content);
  return h("details.unfold", { id, ontoggle }, h("summary", summary), inside);
}

export function workings(view) {
  const { calls, input_tokens: sent, output_tokens: received } = view.spent;
  const row = (name, value) => value && [h("dt", name), h("dd", value)];
  return h(
    "details.column.unfold.workings",
    { id: "workings" },
    h("summary", _("Behind the scenes")),
    h(
      "dl.parts",
      row(_("File"), view.text && h("code", view.text)),
      row("SHA-256", view.hash && h("code", view.hash)),
      row(_("Step"), `${view.stage} · ${stageNames()[view.stage]}`),
      row(_("Model calls"), joined([figure(calls), _("{tokens} tokens", { tokens: figure(sent + received) })])),
    ),
    folded("context", _("What the models read"), () => context(view)),
    folded("calls", _("What was asked, and what was answered"), () => recorded(view)),
    view.hash &&
      h(
        "p",
        button(_("Run a step again…"), () => retry(view)),
      ),
  );
}

async function context({ chapter, window }) {
  const pieces = h("div");
  const source = ({ label, text, reason: why, path }) => [
    h("dt", label),
    h("dd", inBook("p.passage", text), h("p.quiet", joined([why, path]))),
  ];
  const of = (role) =>
    fillFrom(pieces, async () => {
      const told = await get(`review/${chapter}/context`, { role });
      const left = told.left_out.map(({ label, reason: why }) => inBook("p.quiet", `[${label}] ${why}`));
      return h("dl.parts", told.sources.map(source), left.length > 0 && [h("dt", _("Left out")), h("dd", left)]);
    });
  await of("writer");
  return [window && h("p", pick(window)), segments(Object.keys(roleNames()), "writer", roleNames(), of), pieces];
}

async function recorded({ chapter }) {
  const { calls } = await get(`review/${chapter}/calls`);
  const whole = async ({ name, run }) => {
    const call = (await get(`review/${chapter}/calls`, { name })).calls.findLast((each) => each.run === run);
    const lost = _("This prompt cannot be shown: a file that holds part of it was changed or deleted.");
    const words = (said) => h("pre", { tabindex: 0 }, said);
    return [words(call.prompt ?? lost), call.reply !== null && [h("p.label", _("The reply:")), words(call.reply)]];
  };
  const row = (call, place) =>
    folded(`call-${place}`, joined([h("code", call.name), call.model, when(call.at), call.failure]), () => whole(call));
  return calls.length ? calls.map(row) : h("p.quiet", _("No call is on record."));
}

function retry(view) {
  const options = ["S1", "S2", "S3", "S4", "S5", "S5b"].map((stage) => [stage, `${stage} · ${stageNames()[stage]}`]);
  ask(_("Run a step again"), {
    memory: `step.${view.identity}`,
    intro: _("That step and those after it are done again, and paid for again."),
    fields: [{ name: "stage", value: "S4", options }, reason()],
    run: (values) => decide(view, { kind: "retry", ...values }),
  });
}
