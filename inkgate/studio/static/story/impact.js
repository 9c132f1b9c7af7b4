// What later chapters rely on in a settled one, and so what rewriting it breaks.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { impact } from "../impacts.js";
import { t } from "../say.js";
import { link } from "../stage.js";
import { empty, pager } from "../widgets.js";
import { finder, storyPage } from "./frame.js";

export const { load, draw } = storyPage({
  load: async ({ params }) => (params.chapter ? get("story/impact", { ...params, whole: params.page && true }) : null),
  controls: (_, params, set) =>
    h(
      "label",
      t("impact.which"),
      finder("chapter", params, set, t("impact.number"), { type: "number", min: 1, autofocus: !params.chapter }),
    ),
  body(data, { chapter }) {
    if (!data) return empty(t("impact.intro"));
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
  const verdict = total ? t(`impact.${change}`, chapter, total, data.chapters) : t("impact.nothing", chapter);
  return [
    h("h2.verdict-line", { class: searched && "running" }, searched ? t("impact.searching", searched) : verdict),
    h("p.quiet", h("a", { href: link(`review/${Number(chapter)}`) }, t("impact.open", chapter))),
    data.rows.map((found, place) => impact(found, place, { supposed: change === "none" })),
    !searched && pager(data),
  ];
}
