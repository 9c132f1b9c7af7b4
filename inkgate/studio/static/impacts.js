// What a rewrite has broken in a later chapter, or would.

import { h } from "./dom.js";
import { evidence, quotation, placeOf } from "./facts.js";
import { ask, reason } from "./forms.js";
import { inBook, t } from "./say.js";
import { button, send, stop } from "./widgets.js";

export const RESOLUTIONS = { fix: "f", accept: "y", dismiss: "x" };

/** The three ways to decide a finding. `decide(resolution, why)` sends one. */
export function resolutions(memory, issue, decide, offered = Object.keys(RESOLUTIONS)) {
  const open = (resolution) =>
    ask(t(`resolve.${resolution}`), {
      memory,
      intro: [inBook("p.serif", issue), h("p.quiet", t(`resolving.${resolution}`))],
      fields: [reason()],
      run: ({ why }) => decide(resolution, why),
    });
  return h(
    ".actions.small",
    offered.map((each) => button(t(`resolve.${each}`), () => open(each), { key: RESOLUTIONS[each] })),
  );
}

export function impact(found, place, { supposed } = {}) {
  const { id, chapter, was, now, against } = found;
  const decide = (resolution, why) => send("affected", { chapter, finding: id, resolution, why });
  const change = (word, said) => said && h("p.statement", h("span.label", t(word)), " ", inBook("span", said));
  return h(
    "article.impact",
    stop(`impact-${place}`),
    h(
      "div",
      quotation(found.quote, placeOf(chapter, found.paragraph)),
      id && resolutions(`impact.${chapter}.${id}`, found.quote, decide),
    ),
    h(
      "div",
      supposed
        ? change("impact.restsOn", was)
        : [change("impact.was", was), change("impact.now", now || t("impact.gone"))],
      evidence(against),
    ),
  );
}
