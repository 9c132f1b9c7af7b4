// The previews of a rename, an insertion and a removal, and undoing the latest of them.

import { h, joined } from "../dom.js";
import { linesOf } from "../forms.js";
import { impact } from "../impacts.js";
import { _, commaList, figure, inBook, nameOf, ngettext, when } from "../say.js";
import { rule, some, warnings } from "./frame.js";
import { offerButton } from "./offer.js";

const leftAs = () => ({
  name: _("another name"),
  word: _("an ordinary word"),
  part: _("only a part of the name"),
  author: _("as you asked"),
});

const fileName = (path) => path.split("/").at(-1);
const arrows = (pairs) => some(pairs, (pair) => inBook("p", pair));

function placeIn(path) {
  const [, chapter] = path.match(/chapter-(\d+)/) ?? [];
  if (chapter) return nameOf(Number(chapter));
  return path.startsWith("plan/") ? _("The plan") : fileName(path).replace(/\.\w+$/, "");
}

/** To tick a form takes it off the list to leave, or else adds it to the list to change; to untick, the other way. */
function toggled(values, form, [from, to]) {
  const listed = linesOf(values[from]);
  return listed.includes(form)
    ? { [from]: listed.filter((each) => each !== form).join("\n") }
    : { [to]: [...linesOf(values[to]), form].join("\n") };
}

export function renamePreview(report, adjust) {
  function row({ form, becomes, count, left, path, example }) {
    const onchange = () => adjust((values) => toggled(values, form, left ? ["but", "also"] : ["also", "but"]));
    return h(
      adjust ? "label.tick" : ".tick",
      adjust && h("input", { type: "checkbox", id: `form-${encodeURIComponent(form)}`, checked: !left, onchange }),
      h(
        "span",
        inBook("b", left ? form : `${form} → ${becomes}`),
        " ",
        h("small", joined([`×${figure(count)}`, left && leftAs()[left]])),
        h("span.said", inBook("span", example.replace(/^[a-z_]+: /, "")), h("cite", placeIn(path))),
      ),
    );
  }
  const places = ngettext("{count} place", "{count} places", report.places);
  const pages = Object.entries(report.pages).map((pair) => pair.join(" → "));
  return [
    h("h3", _("{old} becomes {new}, in {places}.", { old: report.old, new: report.new, places })),
    some(report.changed, row),
    pages.length > 0 && [rule(_("Cards and ledger entries")), arrows(pages)],
    report.left.length > 0 && [
      rule(_("Left as they are")),
      adjust && h("p.quiet", _("Tick any that should change too.")),
      some(report.left, row),
    ],
    report.other_names.length > 0 &&
      h("p", _("Its other names stay, unless you rename each: {names}.", { names: commaList(report.other_names) })),
    report.by_hand.length > 0 &&
      h(
        "p.notice",
        _("Word and CSV files are not rewritten. Change the name in these: {files}", {
          files: commaList(report.by_hand.map(fileName)),
        }),
      ),
  ];
}

export function movePreview(report) {
  const { chapter: number, breaks, cards_kept: cards, notes_naming_chapters: notes } = report;
  const due = Object.entries(report.due).map(([name, dates]) => `${name}: ${dates.join(" → ")}`);
  return [
    h(
      "h3",
      report.kind === "insert"
        ? _("A chapter goes in as chapter {number}.", { number })
        : _("Chapter {number} is set aside. Its text is kept.", { number }),
    ),
    report.title && inBook("p.lead", report.title),
    h(
      "p",
      ngettext(
        "{count} chapter gets a new number, and the plan follows.",
        "{count} chapters get new numbers, and the plan follows.",
        report.moved,
      ),
    ),
    warnings(report.warnings),
    cards.length > 0 &&
      h("p", _("First seen in it and named later, so their cards stay: {names}.", { names: commaList(cards) })),
    notes.length > 0 &&
      h(
        "p.notice",
        _("Chapter numbers in your own words stay as they are. Check these: {files}", {
          files: commaList(notes.map(fileName)),
        }),
      ),
    due.length > 0 && [rule(_("Due dates that move")), arrows(due)],
    breaks.length > 0 && [
      rule(_("What it breaks, by the present numbers")),
      some(breaks, (found, place) => impact({ ...found, id: "" }, place)),
    ],
  ];
}

const described = ({ kind, chapter: number, ...names }) =>
  ({
    rename: _("{old} was renamed {new}", names),
    insert: _("Chapter {number} was inserted", { number }),
    remove: _("Chapter {number} was removed", { number }),
  })[kind];

const undoPreview = ({ change, exact, opposite }) => [
  h("p.lead", described(change.what)),
  exact
    ? h("p", _("Nothing has changed since, so every file goes back to what it was."))
    : [
        h("p", _("The book has changed since. That work is kept, and the opposite change is made:")),
        opposite.kind ? movePreview(opposite) : renamePreview(opposite),
      ],
];

export function latestChange(change) {
  const outcome = (undone) => h("p", _("Undone: {change}.", { change: described(undone.change.what) }));
  return (
    change &&
    h(
      "article.change.latest",
      h(
        "div",
        h("p.label", _("The latest change")),
        h("p", described(change.what)),
        h("p.quiet", joined([when(change.at), change.why])),
      ),
      offerButton(_("Undo"), { path: "undo", preview: undoPreview, outcome }),
    )
  );
}
