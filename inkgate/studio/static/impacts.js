// What a rewrite has broken in a later chapter, or would.

import { h } from "./dom.js";
import { evidence, placeOf, plainLine, quotation } from "./facts.js";
import { ask, reason } from "./forms.js";
import { _, inBook, pgettext } from "./say.js";
import { button, send, stop } from "./widgets.js";

const resolutionNames = () => ({
  fix: _("Fix"),
  accept: _("Accept"),
  dismiss: _("Dismiss"),
});
const resolutionHints = () => ({
  fix: _("The editor repairs it, and the chapter is checked again."),
  accept: _("It is true, and the text stands anyway."),
  dismiss: _("The finding is wrong."),
});

export const RESOLUTIONS = { fix: "f", accept: "y", dismiss: "x" };

/** The three ways to decide a finding. `decide(resolution, why)` sends one. */
export function resolutions(memory, issue, decide, offered = Object.keys(RESOLUTIONS)) {
  const open = (resolution) =>
    ask(resolutionNames()[resolution], {
      memory: `${memory}.${resolution}`,
      version: issue,
      intro: [inBook("p.serif", issue), h("p.quiet", resolutionHints()[resolution])],
      fields: [reason()],
      run: ({ why }) => decide(resolution, why),
    });
  return h(
    ".actions.small",
    offered.map((each) => button(resolutionNames()[each], () => open(each), { key: RESOLUTIONS[each] })),
  );
}

export function impact(found, place, { hypothetical } = {}) {
  const { id, chapter, was, now, against } = found;
  const decide = (resolution, why) => send("affected", { chapter, finding: id, resolution, why });
  const change = (label, said) => said && h("p.statement", h("span.label", label), " ", inBook("span", plainLine(said)));
  return h(
    "article.impact",
    stop(`impact-${place}`),
    h(
      "div",
      quotation(found.quote, placeOf(chapter, found.paragraph, found.quote)),
      id && resolutions(`impact.${chapter}.${id}`, found.quote, decide),
    ),
    h(
      "div",
      hypothetical
        ? change(_("Rests on"), was)
        : [change(_("Was"), was), change(pgettext("impact", "Now"), now || _("gone"))],
      evidence(against),
    ),
  );
}
