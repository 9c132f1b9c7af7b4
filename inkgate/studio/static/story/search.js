// Finding words in the settled chapters.

import { get } from "../api.js";
import { h } from "../dom.js";
import { placeOf } from "../facts.js";
import { marked, rangeOf } from "../review/marks.js";
import { inBook, t } from "../say.js";
import { empty, pager, stop } from "../widgets.js";
import { finder, storyPage } from "./frame.js";

export const { load, draw } = storyPage({
  load: async ({ params }) => (params.q ? get("story/search", params) : null),
  controls: (_, params, set) => finder("q", params, set, t("search.find"), { class: "large", autofocus: !params.q }),
  body(data) {
    if (!data) return empty(t("search.intro"));
    if (!data.rows.length) return empty(t("search.none"));
    const sought = new RegExp(
      data.words
        .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
        .sort((one, other) => other.length - one.length)
        .join("|"),
      "gi",
    );
    const hit = ({ chapter, paragraph, text }) => {
      const marks = [...text.matchAll(sought)].map((match) => ({
        ...rangeOf(text, match[0], match.index),
        wrap: (inner) => h("mark.slight", inner),
      }));
      const place = placeOf(chapter, paragraph);
      place.dataset.key = "Enter";
      return h(
        "article.hit",
        stop(`hit-${chapter}-${paragraph}`),
        h("p.quiet", place),
        inBook("p.prose", marked(text, marks)),
      );
    };
    return h(".column", data.rows.map(hit), pager(data));
  },
});
