// Everything that waits for the author, and what is being written meanwhile.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { dueOf } from "../facts.js";
import { ask, numberOf, reason } from "../forms.js";
import { impact } from "../impacts.js";
import { gates, goOn, inTemporal, needsDecision, standing, tasksOf } from "../progress.js";
import { bareTitle, figure, inBook, nameOf, pick, t } from "../say.js";
import { go, link } from "../stage.js";
import { button, heading, pager, send, stop, toast } from "../widgets.js";
import { batchCard, startBatch } from "./batch.js";
import { standingNote } from "./notes.js";
import { proposal, together } from "./proposals.js";

export const load = ({ params }) => get("inbox", params);

export function draw(inbox) {
  const works = [inbox.reading, ...inbox.planning, ...inbox.open].filter(Boolean);
  const [running, waiting] = [true, false].map((wanted) =>
    works.filter((work) => (work.state === "running") === wanted),
  );
  const { unconfirmed, affected } = inbox;
  const extracted = inbox.extracted > 0 || inbox.style_proposed;
  const count = waiting.length + extracted + unconfirmed.total + affected.total + !inbox.confirmed;
  return h(
    ".inbox",
    h(
      "div",
      heading(
        t("nav.inbox"),
        h("h1", count ? t("inbox.count", count) : t(running.length ? "inbox.busy" : "inbox.clear")),
      ),
      !inbox.confirmed &&
        notice(t("inbox.unconfirmedSetup"), h("a.button.primary", { href: link("setup") }, t("nav.setup"))),
      inbox.no_model && notice(inBook("span", pick(inbox.no_model))),
      inbox.notices.slice(0, 5).map((said) => notice(inBook("span", said))),
      extracted &&
        notice(
          inbox.extracted ? t("extracted.waiting", inbox.extracted) : t("extracted.styleWaits"),
          h("a.button.primary", { href: link("proposals") }, t("extracted.look")),
        ),
      waiting.map(entry),
      inbox.batch && batchCard(inbox.batch),
      section(t("inbox.running"), running.map(entry)),
      section(t("notes.standing"), inbox.notes.map(standingNote)),
      section(
        t("inbox.affected"),
        affected.rows.map((found, place) => impact(found, place)),
        pager(affected, "affected"),
      ),
      section(
        t("inbox.unconfirmed"),
        unconfirmed.rows.map(proposal),
        together(unconfirmed.rows),
        pager(unconfirmed, "unconfirmed"),
      ),
      lastWritten(inbox),
      section(t("inbox.due"), inbox.due.map(fallingDue)),
    ),
    aside(inbox),
  );
}

const notice = (said, action) => h(".notice", h("p", said), action);
const section = (title, rows, ...more) => rows.length > 0 && h("section", h("h2.rule", title), rows, more);

function entry(work) {
  const target = work.chapter ?? work.target;
  const page =
    target !== "reading" && link(`${(work.stage ?? "options") === "options" ? "choose" : "review"}/${target}`);
  const cancel = () =>
    ask(t("cancel"), {
      memory: `cancel.${target}`,
      intro: t("cancel.intro"),
      fields: [reason()],
      run: ({ why }) => send("cancel", { target, why }),
    });
  return h(
    "article.entry",
    stop(`work-${target}`),
    h("span.numeral", work.chapter ?? "§"),
    h(
      "div",
      h(
        "h3",
        h(
          "a",
          { href: page, "data-key": "Enter" },
          work.title ? inBook("span", bareTitle(work.title)) : nameOf(target),
        ),
      ),
      work.objective && inBook("p.serif.clamp", work.objective),
      h(".standing", work.stage && gates(work), standing(work), inTemporal(work)),
      tasksOf(work),
    ),
    h(
      ".actions",
      needsDecision(work) &&
        h("a.button.primary", { href: page }, t(work.waiting_for === "selection" ? "choose" : "read")),
      goOn(work, target),
      !needsDecision(work) && work.cause !== "cancelled" && button(t("cancel"), cancel, { kind: "bare" }),
    ),
  );
}

function fallingDue(row) {
  const when = row.overdue ? h("b.late", t("timeline.lateBy", row.at - row.due)) : dueOf(row);
  const name = inBook("a", { href: link("timeline") }, row.name);
  return h("p.falling", name, h("span.quiet", joined([t(`ledger.${row.ledger}`), when])));
}

function lastWritten({ latest, premise }) {
  if (!latest) return premise && h("section.recap", h("h2.rule", t("field.premise")), inBook("p", premise));
  const { chapter, title, summary } = latest;
  const name = joined([nameOf(chapter), bareTitle(title) && inBook("span", bareTitle(title))]);
  return h(
    "section.recap",
    h("h2.rule", t("inbox.leftOff")),
    h("h3", h("a", { href: link(`review/${chapter}`) }, name)),
    inBook("p", summary),
  );
}

function aside(inbox) {
  const { unwritten, batch, confirmed } = inbox;
  const batchRuns = batch && !["finished", "cancelled"].includes(batch.state);
  const mayBegin = confirmed && !batchRuns;
  const begun = inbox.open.some((work) => work.chapter === unwritten);
  const write = () => send("work", { target: unwritten }, () => go(link(`choose/${unwritten}`)));
  return h(
    "aside",
    h("p.tally", h("b", figure(inbox.settled)), t("inbox.settled", inbox.settled)),
    h(
      ".stack",
      mayBegin && !begun && button(t("inbox.write", unwritten), write, { kind: "primary" }),
      mayBegin && button(t("batch.start"), () => startBatch(unwritten)),
      confirmed && button(t("inbox.plan"), plan),
      button(t("inbox.sync"), () => send("sync", {}, () => toast(t("inbox.synced"))), { title: t("inbox.syncHint") }),
    ),
  );
}

function plan() {
  const targets = [
    ["", t("plan.due")],
    ["idea", nameOf("idea")],
    ["project", nameOf("project")],
  ];
  ask(t("inbox.plan"), {
    memory: "plan",
    fields: [
      { name: "target", options: targets, half: true },
      { name: "end_at", type: "number", half: true },
      reason({ label: t("field.forPlanner") }),
    ],
    run: ({ target, end_at: end, why }) => send("plan", { target: target || null, end_at: numberOf(end), why }),
  });
}
