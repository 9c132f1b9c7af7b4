// The author's outline: giving one, and which chapter holds each of its points.

import { get } from "../api.js";
import { h } from "../dom.js";
import { placeOf } from "../facts.js";
import { numberOf } from "../forms.js";
import { _, commaList, figure, inBook, pgettext, pick } from "../say.js";
import { pager } from "../widgets.js";
import { encodingField, fileField, folded, frame, given, number, pastedField, some, warnings, wayOn } from "./frame.js";
import { offer } from "./offer.js";

const changeNames = () => ({
  new: pgettext("outline", "new"),
  changed: pgettext("outline", "changed"),
  removed: pgettext("outline", "removed"),
});
const stateNames = () => ({
  "to come": _("to come"),
  "told earlier": _("the planner found it told already"),
  passed: _("its chapters were written without it"),
});

const fields = () => [
  fileField(),
  pastedField(),
  number("start", _("Begins at chapter"), { flag: "--from", hint: _("Only if its own numbers are not the book’s.") }),
  encodingField(),
  { name: "as_story", type: "check", flag: "--as-story", label: _("Its headings and lists are not chapters") },
  { name: "replace", type: "check", flag: "--replace", label: _("Replace my earlier outlines") },
];

export const load = ({ params }) => get("outline", params);

const entry = (heading, note, points) =>
  h("article.stretch", h("h3", pick(heading), " ", note && h("span.label", note)), h(".points", points));

const difference = ({ heading, change, written, removed, added }) =>
  entry(heading, written ? _("written, and stays as it is") : changeNames()[change], [
    some(removed, (text) => h("p", inBook("del", text))),
    some(added, (text) => h("p", inBook(change === "new" ? "span" : "ins", text))),
  ]);

function preview({ changes, unchanged, open_chapters: open, set_aside: plans, warnings: heard }) {
  const [added, removed] = ["added", "removed"].map((name) => figure(changes.flatMap((each) => each[name]).length));
  return [
    h(
      "h3",
      changes.length
        ? _("Points added: {added}; removed: {removed}. Entries unchanged: {unchanged}.", { added, removed, unchanged })
        : _("The book has this outline already."),
    ),
    warnings(heard, fields()),
    open.length > 0 &&
      h(
        "p.notice",
        _("Open, and to be planned and checked again with any draft kept: chapter {chapters}.", {
          chapters: commaList(open),
        }),
      ),
    plans.length > 0 &&
      h("p.notice", _("The plan that was made before goes to the archive, and is made again from this outline.")),
    some(changes, difference),
  ];
}

function progress({ heading, points, guides_only: guides }) {
  const point = ({ text, chapter, state }) =>
    h(
      "p",
      { class: !guides && chapter && "held" },
      inBook("span", text),
      !guides && h("cite", { class: state === "passed" && "late" }, chapter ? placeOf(chapter) : stateNames()[state]),
    );
  return entry(heading, guides && _("a summary, for the planner alone"), some(points, point));
}

export function draw(data) {
  const giving = offer({
    path: "outline",
    fields: fields(),
    body: async ({ start, as_story, replace, ...source }) => ({
      ...(await given(source)),
      start: numberOf(start),
      as_story,
      replace,
    }),
    preview,
    confirm: ({ changes }) => changes.length > 0 && _("Make it the plan"),
    outcome: ({ next }) => [h("p", _("Your outline is the plan.")), wayOn(next)],
  });
  return frame(
    _("Your outline"),
    _("It becomes the plan, in your words. Each chapter is checked against its points."),
    null,
    data.total
      ? [folded("give", _("Give a changed outline, or more of it"), giving), data.rows.map(progress), pager(data)]
      : giving,
  );
}
