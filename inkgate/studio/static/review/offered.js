// The versions that a revision of a few paragraphs offers, side by side.

import { h } from "../dom.js";
import { needsDecision } from "../progress.js";
import { _, inBook } from "../say.js";
import { button, send } from "../widgets.js";
import { decide } from "./decisions.js";

export function offered(view) {
  if (!(view.offered && needsDecision(view))) return null;
  const { chapter, snapshot } = view;
  const card = (name, paragraphs, action) =>
    h(
      "article.option",
      h("p.kicker", h("b", name)),
      h(
        "div",
        paragraphs.map((words) => inBook("p.serif", words)),
      ),
      h("div", action),
    );
  const version = ([letter, paragraphs]) => {
    const pick = () => send(`review/${chapter}/pick`, { snapshot, version: letter });
    return card(letter, paragraphs, button(_("Take this version"), pick, { kind: "primary" }));
  };
  const keep = button(_("Keep it as it stands"), () => decide(view, { kind: "reject" }));
  return h(".offered", card(_("As it stands"), view.offered.now, keep), Object.entries(view.offered.offered).map(version));
}
