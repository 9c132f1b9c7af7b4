// What later chapters rely on in a settled one, and so what rewriting it breaks.

import { get } from "../api.js";
import { h } from "../dom.js";
import { impact } from "../impacts.js";
import { t } from "../say.js";
import { link } from "../stage.js";
import { empty, pager } from "../widgets.js";
import { finder, storyPage } from "./frame.js";

export const { load, draw } = storyPage({
  load: async ({ params }) => (params.chapter ? get("story/impact", params) : null),
  controls: (_, params, set) =>
    h(
      "label",
      t("impact.which"),
      finder("chapter", params, set, t("impact.number"), { type: "number", min: 1, autofocus: true }),
    ),
  body(data, { chapter }) {
    if (!data) return empty(t("impact.intro"));
    return h(
      "div",
      h(
        "h2.verdict-line",
        data.total ? t(`impact.${data.change}`, chapter, data.total, data.chapters) : t("impact.nothing", chapter),
      ),
      h("p.quiet", h("a", { href: link(`review/${Number(chapter)}`) }, t("impact.open", chapter))),
      data.rows.map((found, place) => impact(found, place, { supposed: data.change === "none" })),
      pager(data),
    );
  },
});
