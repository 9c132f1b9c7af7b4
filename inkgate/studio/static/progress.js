// Where a chapter or a plan stands, and what would move it on.

import { inPageWords } from "./commands.js";
import { h } from "./dom.js";
import { raiseLimit, stoppageOf } from "./models/stoppage.js";
import { _, inBook } from "./say.js";
import { link, route } from "./stage.js";
import { button, send } from "./widgets.js";

export const stageNames = () => ({
  options: _("Thinking of directions"),
  S0: _("Gathering what the writer needs"),
  S1: _("Drafting"),
  S2: _("Quick check"),
  S3: _("Repairing"),
  S4: _("Strict check"),
  S5: _("Independent review"),
  S5b: _("Cross-checking"),
  S6: _("Settling"),
});
const waitNames = () => ({
  selection: _("Waiting for you to choose a direction"),
  version: _("Waiting for you to pick a version"),
  votes: _("Waiting for your readers’ votes"),
  approval: _("Waiting for your approval"),
  finding: _("A finding needs your decision"),
  split: _("The reviewers disagree"),
});

const GATES = ["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"];
const DECISIONS = ["selection", "version", "votes", "approval", "finding", "split"];

export const needsDecision = (work) => work.state === "waiting" && DECISIONS.includes(work.waiting_for);

export function gates({ stage, state }) {
  const reached = GATES.indexOf(stage);
  const gate = (name, place) =>
    h("i", {
      class: place < reached ? "passed" : place === reached ? `here ${state}` : "",
      title: stageNames()[name],
    });
  return h(".gates", { role: "img", "aria-label": stageNames()[stage] }, GATES.map(gate));
}

const readAlong = ({ stage, chapter }) =>
  stage === "S1" && route().name !== "review" && [" ", h("a", { href: link(`review/${chapter}`) }, _("Read along"))];

/** The usual cases are worded here, so that they follow the page's language. */
export function standing(work) {
  if (work.stoppage) return stoppageOf(work);
  if (work.state === "running" && work.stage) return h("span", stageNames()[work.stage], "…", readAlong(work));
  if (work.edited) return h("span", _("Edited, and not yet checked"));
  if (!needsDecision(work)) return inBook("span", inPageWords(work.detail));
  return h("span", (work.deferred || work.cause === "deferred") && _("Deferred. "), waitNames()[work.waiting_for]);
}

export const tasksOf = ({ tasks = [] }) =>
  tasks.length > 0 && h("p", h("a.button.primary", { href: link("tasks") }, _("Answer the task")));

export const goOn = (work, target) =>
  work.state !== "running" &&
  !needsDecision(work) &&
  (work.stoppage?.limit
    ? raiseLimit(target, work.stoppage)
    : button(_("Go on"), () => send("work", { target }), { kind: !work.tasks?.length && "primary" }));

export const inTemporal = ({ link, workflow }) =>
  link &&
  h("a.quiet.workflow", { href: link, target: "_blank", rel: "noreferrer", title: workflow }, _("Workflow"), " ↗");
