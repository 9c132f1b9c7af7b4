// Finding words in the settled chapters.

import { get } from "../api.js";
import { h } from "../dom.js";
import { placeOf } from "../facts.js";
import { marked, rangeOf } from "../review/marks.js";
import { _, inBook } from "../say.js";
import { empty, pager, stop } from "../widgets.js";
import { finder, storyPage } from "./frame.js";

export const { load, draw } = storyPage({
  load: async ({ params }) => (params.q ? get("story/search", params) : null),
  controls: (_data, params, set) =>
    finder("q", params, set, _("Words, or a name"), { class: "large", autofocus: !params.q }),
  body(data) {
    if (!data)
      return empty(
        _("Finds the settled paragraphs that have all your words, the latest first. A name also finds its aliases."),
      );
    if (!data.rows.length && !data.nearest.length) return empty(_("No settled paragraph has all of these."));
    const sought = new RegExp(
      data.words
        .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
        .sort((one, other) => other.length - one.length)
        .join("|"),
      "gi",
    );
    const hit = ({ chapter, extra, paragraph, text }, number) => {
      const marks = [...text.matchAll(sought)].map((match) => ({
        ...rangeOf(text, match[0], match.index),
        wrap: (inner) => h("mark.slight", inner),
      }));
      const place = extra ? inBook("span", extra) : placeOf(chapter, paragraph);
      if (!extra) place.dataset.key = "Enter";
      return h(
        "article.hit",
        stop(`hit-${data.page}-${number}`),
        h("p.quiet", place),
        inBook("p.prose", marked(text, marks)),
      );
    };
    if (data.nearest.length) {
      const said = _("No paragraph has all of these words. These passages are the nearest:");
      return h(".column", h("p.quiet", said), data.nearest.map(hit));
    }
    return h(".column", data.rows.map(hit), pager(data));
  },
});
