// Finding words in the settled chapters.

import { get } from "../api.js";
import { h } from "../dom.js";
import { placeOf } from "../facts.js";
import { marked } from "../review/marks.js";
import { _, inBook } from "../say.js";
import { link } from "../stage.js";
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
        _("Put a phrase between quotation marks to find those very words in that order."),
      );
    if (!data.rows.length && !data.nearest.length) return empty(_("No settled paragraph has all of these."));
    const hit = ({ chapter, extra, page, paragraph, text, marks }, number) => {
      const wrap = (inner) => h("mark.slight", inner);
      const place = page
        ? inBook("a", { href: link(`extra/${page}`, { p: paragraph }) }, extra)
        : extra
          ? inBook("span", extra)
          : placeOf(chapter, paragraph, text);
      place.dataset.key = "Enter";
      const spans = marks.map(([start, end]) => ({ start, end, wrap }));
      return h(
        "article.hit",
        stop(`hit-${data.page}-${number}`),
        h("p.quiet", place),
        inBook("p.prose", marked(text, spans)),
      );
    };
    if (data.nearest.length) {
      const said = _("No paragraph has all of these words. These passages are the nearest:");
      return h(".column", h("p.quiet", said), data.nearest.map(hit));
    }
    return h(".column", data.rows.map(hit), pager(data));
  },
});
