// The ledgers and threads along the chapters: where each began, when it last moved, and when it falls due.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { dueOf, groundsOf, termsOf } from "../facts.js";
import { _, inBook, ngettext, term, terms } from "../say.js";
import { empty, pager } from "../widgets.js";
import { allClosed, filter, isByHand, slider, storyPage, whenOf } from "./frame.js";
import { editButton, newButton } from "./sheet.js";

const LEDGERS = ["desire", "cost", "secret", "thread"];
const showNames = () => ({
  open: _("Open"),
  overdue: _("Overdue"),
  all: _("Closed too"),
});

export const { load, draw } = storyPage({
  load: ({ params }) => get("story/timeline", params),
  controls: (data, params, set) => [
    filter("ledger", terms("domain"), ["", ...LEDGERS], params, set),
    filter("show", showNames(), ["open", "overdue", "all"], params, set),
    slider(data, set),
  ],
  body(data) {
    const { rows, at, overdue } = data;
    const add = h(".actions.small.centred", LEDGERS.map(newButton));
    if (data.closed) return [allClosed(_("Nothing of this kind is open at this point.")), add];
    if (!rows.length) return [empty(_("The ledgers have nothing of this kind.")), add];
    const first = Math.min(at, ...rows.map((row) => row.steps[0].chapter));
    // One far-off date must not squeeze all that has happened into a corner.
    const reach = Math.min(Math.max(at + 1, ...rows.map((row) => row.due ?? 0)), at + Math.max(10, at - first));
    const x = (chapter) => `${(100 * (Math.max(first, Math.min(chapter, reach)) - first)) / (reach - first)}%`;
    const every = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000].find((size) => (reach - first) / size <= 8) ?? 10000;
    const ticks = [];
    for (let tick = Math.ceil(first / every) * every; tick <= reach; tick += every)
      ticks.push(h("span", { style: { left: x(tick) } }, tick));
    return h(
      ".timeline",
      { style: { "--now": x(at) } },
      h(
        ".axis",
        h(
          "p.quiet",
          joined([
            ngettext("{count} entry", "{count} entries", data.total),
            overdue && h("b.late", _("{overdue} overdue", { overdue })),
          ]),
        ),
        h(".track", ticks),
      ),
      rows.map((row) => entry(row, at, x, reach)),
      h(
        "p.legend",
        h("span", h("i.point"), _("a chapter in which it moved")),
        h("span", h("i.point.due"), _("when it falls due")),
      ),
      pager(data),
      add,
    );
  },
});

function entry(row, at, x, reach) {
  const { steps, due, open, overdue } = row;
  const line = (kind, from, to) =>
    h("i.line", { class: kind, style: { left: x(from), width: `calc(${x(to)} - ${x(from)})` } });
  const point = (kind, chapter, title) => h("i.point", { class: kind, title, style: { left: x(chapter) } });
  const stepped = (step) => joined([whenOf(step), term("status", step.value), isByHand(step) && dueOf(step)]).join("");
  const when = overdue
    ? h("b.late", ngettext("{count} chapter overdue", "{count} chapters overdue", at - due))
    : open && dueOf(row);
  return h(
    "details.strand",
    { class: `${row.ledger} ${open ? "" : "closed"}`, id: `entry-${row.ref}` },
    h(
      "summary",
      { "data-stop": true },
      h(
        "div",
        inBook("h3", row.name),
        h("p.quiet", joined([h("span.kind", term("ledger", row.ledger)), term("status", row.status), when])),
      ),
      h(
        ".track",
        line("", Math.min(steps[0].chapter, at), open ? at : Math.min(row.chapter, at)),
        open && due > 0 && (overdue ? line("late", due, at) : line("ahead", at, due)),
        steps.map((step) => !isByHand(step) && point("", step.chapter, stepped(step))),
        open && due > 0 && due <= reach && point(overdue ? "due late" : "due", due, dueOf(row)),
      ),
    ),
    h(
      ".unfolded",
      inBook("p.serif", row.text),
      h("p.quiet", joined(termsOf(row))),
      steps.map((step) => [h("p.label", stepped(step)), !isByHand(step) && groundsOf(step)]),
      h(".actions.small", editButton(row.ledger, row.name)),
    ),
  );
}
