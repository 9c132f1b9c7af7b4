// What later chapters rely on in a settled one, and so what rewriting it breaks.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { impact } from "../impacts.js";
import { _, ngettext } from "../say.js";
import { link } from "../stage.js";
import { empty, pager } from "../widgets.js";
import { finder, storyPage } from "./frame.js";

function reachOf(change, chapter, total, reached) {
  const chapters = ngettext("{count} later chapter", "{count} later chapters", reached);
  const values = { chapter, chapters };
  return {
    none: ngettext(
      "{count} passage in {chapters} relies on chapter {chapter}",
      "{count} passages in {chapters} rely on chapter {chapter}",
      total,
      values,
    ),
    proposed: ngettext(
      "The new chapter {chapter} would break {count} passage in {chapters}",
      "The new chapter {chapter} would break {count} passages in {chapters}",
      total,
      values,
    ),
    edited: ngettext(
      "Your edit of chapter {chapter} breaks {count} passage in {chapters}",
      "Your edit of chapter {chapter} breaks {count} passages in {chapters}",
      total,
      values,
    ),
    settled: ngettext(
      "Since chapter {chapter} was rewritten, {count} passage is still to fix or accept",
      "Since chapter {chapter} was rewritten, {count} passages are still to fix or accept",
      total,
      values,
    ),
  }[change];
}

export const { load, draw } = storyPage({
  load: async ({ params }) => (params.chapter ? get("story/impact", { ...params, whole: params.page && true }) : null),
  controls: (_data, params, set) =>
    h(
      "label",
      _("If I rewrite chapter"),
      finder("chapter", params, set, _("number"), { type: "number", min: 1, autofocus: !params.chapter }),
    ),
  body(data, { chapter }) {
    if (!data) return empty(_("Name a settled chapter, to see which later sentences rely on it."));
    const element = h("div", reach(data, chapter));
    if (data.searched_to) {
      const whole = get("story/impact", { chapter, whole: true });
      whole
        .then(
          (found) => reach(found, chapter),
          (error) => empty(error.message),
        )
        .then((drawn) => fill(element, drawn));
    }
    return element;
  },
});

function reach(data, chapter) {
  const { total, change, searched_to: searched } = data;
  const verdict = total
    ? reachOf(change, chapter, total, data.chapters)
    : _("Nothing later is broken by chapter {chapter}, or known to rely on it", { chapter });
  return [
    h(
      "h2.verdict-line",
      { class: searched && "running" },
      searched ? _("Searched as far as chapter {searched}; going on through the rest…", { searched }) : verdict,
    ),
    h("p.quiet", h("a", { href: link(`review/${Number(chapter)}`) }, _("Open chapter {chapter}", { chapter }))),
    data.rows.map((found, place) => impact(found, place, { hypothetical: change === "none" })),
    !searched && pager(data),
  ];
}
