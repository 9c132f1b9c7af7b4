// The versions that a revision of a passage offers. They stand in the text, under that passage.

import { h } from "../dom.js";
import { needsDecision } from "../progress.js";
import { _, inBook } from "../say.js";
import { button, send, stop } from "../widgets.js";
import { decide } from "./decisions.js";
import { marked, points } from "./marks.js";

export function offered(view, { sought }) {
  if (!needsDecision(view)) return null;
  const { chapter, snapshot } = view;
  const [head, tail] = view.offered.kept;
  const card = (name, paragraphs, action) => {
    const words = paragraphs.join("\n");
    const changed = { start: head, end: points(words) - tail, wrap: (inner) => h("mark.noted", inner) };
    return h(
      "article.option",
      stop(`version-${name}`),
      h("p.kicker", h("b", name)),
      words ? inBook("p.serif.passage", marked(words, head + tail ? [changed] : [])) : h("p.quiet", _("(cut)")),
      h("div", action),
    );
  };
  const version = ([letter, paragraphs]) => {
    const pick = () => send(`review/${chapter}/pick`, { snapshot, version: letter });
    return card(letter.toUpperCase(), paragraphs, button(_("Take this version"), pick, { kind: "primary", key: "s" }));
  };
  const keep = button(_("Keep it as it stands"), () => decide(view, { kind: "reject" }), { key: "s" });
  return h(
    "section.offered",
    { class: sought && "sought" },
    Object.entries(view.offered.offered).map(version),
    card(_("As it stands"), view.offered.now, keep),
  );
}
