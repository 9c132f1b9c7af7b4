// One level of the plan, chosen or offered: how it reads, the form that edits it, and what a new one would replace.

import { h, joined } from "../dom.js";
import { fieldName } from "../field_names.js";
import { _, inBook, nameOf, pgettext } from "../say.js";

export const part = (name, ...content) =>
  content.flat().some(Boolean) && h("section", h("h3.label", fieldName(name)), content);
export const said = (text) => text && inBook("p", text);
export const spanOf = (first, last) => (last > first ? `${first}–${last}` : `${first}`);

/** `linkTo(place, first)` may give the address of a part, by its place in the list and its first chapter. */
export function partsOf({ parts, first_chapter: next }, linkTo = () => null) {
  const rows = parts.map(({ title, goal, chapters }, place) => {
    const [span, href] = [spanOf(next, next + chapters - 1), linkTo(place, next)];
    next += chapters;
    return [h("dt", href ? h("a", { href }, span) : span), inBook("dd", h("b", title), " ", goal)];
  });
  return rows.length > 0 && h("dl.parts", rows);
}

/** With one blank part at the end, for the author to add to. The idea has no parts. */
export function outlineFields(target, planned) {
  const ofPart = ({ title, chapters, goal }, place) => {
    const number = place + 1;
    const isNew = place === planned.parts.length;
    return [
      {
        name: `parts.${place}.title`,
        label: isNew ? _("A further part (optional)") : _("Part {number}", { number }),
        value: title,
        half: true,
      },
      {
        name: `parts.${place}.chapters`,
        label: _("Chapters in part {number}", { number }),
        type: "number",
        value: chapters,
        min: 0,
        max: 100000,
        required: true,
        half: true,
        hint: place === 0 && _("0 takes a part out."),
      },
      { name: `parts.${place}.goal`, label: _("Aim of part {number}", { number }), type: "text", value: goal },
    ];
  };
  return [
    { name: "title", label: pgettext("field", "Title"), value: planned.title },
    ...["goal", "ending", "notes"].map((name) => ({ name, type: "text", value: planned[name] })),
    target === "project" && {
      name: "final",
      type: "check",
      label: _("The book ends with its last volume"),
      value: planned.final,
    },
    ...(target === "idea" ? [] : [...planned.parts, { chapters: 1 }].flatMap(ofPart)),
  ];
}

/** The fields of an outline that the form's changes give. */
export function outlineChanges(planned, changes) {
  const fields = {};
  const added = {};
  for (const [name, typed] of Object.entries(changes)) {
    const [, place, field] = name.split(".");
    if (!field) fields[name] = typed;
    else ((fields.parts ??= structuredClone(planned.parts))[place] ?? added)[field] = typed;
  }
  if (fields.parts)
    fields.parts = [...fields.parts, ...(Object.keys(added).length ? [added] : [])].filter(
      ({ chapters }) => Number(chapters) !== 0,
    );
  return fields;
}

export function replacing(replaced = []) {
  const line = ({ target, title, edited }) =>
    h("li", joined([nameOf(target), title && inBook("span", title), edited && h("b", _("you edited this"))]));
  const editedFirst = replaced.toSorted((one, other) => other.edited - one.edited);
  return (
    replaced.length > 0 &&
    h(
      ".notice.replacing",
      h("div", h("p", _("The option that you choose will take the place of:")), h("ul", editedFirst.map(line))),
    )
  );
}
