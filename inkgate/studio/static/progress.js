// Where a chapter or a plan stands, and what would move it on.

import { h } from "./dom.js";
import { inBook, t } from "./say.js";
import { button, send } from "./widgets.js";

const GATES = ["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"];
const DECISIONS = ["selection", "approval", "finding", "split"];

export const needsDecision = (work) => work.state === "waiting" && DECISIONS.includes(work.waiting_for);

export function gates({ stage, state }) {
  const reached = GATES.indexOf(stage);
  const gate = (name, place) =>
    h("li", {
      class: place < reached ? "passed" : place === reached ? `here ${state}` : "",
      title: t(`stage.${name}`),
    });
  return h("ol.gates", { role: "img", "aria-label": t(`stage.${stage}`) }, GATES.map(gate));
}

/** The usual cases are worded here, so that they follow the page's language. */
export function standing(work) {
  if (work.state === "running" && work.stage) return h("span", t(`stage.${work.stage}`), "…");
  if (!needsDecision(work)) return inBook("span", work.detail);
  return h("span", (work.deferred || work.cause === "deferred") && t("deferred"), t(`waiting.${work.waiting_for}`));
}

export const tasksOf = ({ tasks = [], next }) =>
  tasks.length > 0 &&
  h(
    "p.quiet",
    tasks.map((task) => [h("code", task), " "]),
    t("inTerminal"),
    " ",
    h("code", next),
  );

export const goOn = (work, target) =>
  work.state !== "running" &&
  !needsDecision(work) &&
  button(t("goOn"), () => send("work", { target }), { kind: "primary" });

export const inTemporal = ({ link, workflow }) =>
  link &&
  h("a.quiet.workflow", { href: link, target: "_blank", rel: "noreferrer", title: workflow }, t("workflow"), " ↗");
