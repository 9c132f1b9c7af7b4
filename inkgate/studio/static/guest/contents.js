// The chapters that are shared with a guest.

import { get } from "../api.js";
import { h } from "../dom.js";
import { recall } from "../kept.js";
import { _, bareTitle, inBook, nameOf } from "../say.js";
import { link } from "../stage.js";
import { empty, heading, pager } from "../widgets.js";
import { visit } from "./visit.js";

export const load = ({ params: { page } }) => get("read", { page });

export function draw(contents) {
  const labels = { waiting: _("New draft"), options: _("Options to vote on") };
  const row = ({ chapter, title, state }) =>
    h(
      "article.entry",
      h("span.numeral", chapter),
      h("h2", h("a", { href: link(`read/${chapter}`) }, inBook("span", bareTitle(title) || nameOf(chapter)))),
      labels[state] && h("span.label", labels[state]),
    );
  const welcome =
    visit.role === "editor"
      ? _("Welcome, {name}. Select any words to comment on them, or to suggest others.", visit)
      : _("Welcome, {name}. Select any words to comment on them.", visit);
  const last = contents.total > 1 && recall("prefers.chapter");
  return h(
    ".column.shared",
    heading(
      null,
      inBook("h1", visit.title),
      h("p.quiet", welcome),
      last && h("p", h("a.button", { href: link(`read/${last}`) }, _("Back to chapter {number}", { number: last }))),
    ),
    contents.total ? contents.rows.map(row) : empty(_("The author has not shared a chapter with you yet.")),
    pager(contents),
  );
}
