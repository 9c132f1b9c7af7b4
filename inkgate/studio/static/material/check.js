// Handing in a chapter that the author wrote.

import { h } from "../dom.js";
import { numberOf } from "../forms.js";
import { _, figure, inBook, pick } from "../say.js";
import { go, link } from "../stage.js";
import {
  cost,
  encodingField,
  excerpt,
  fileField,
  folded,
  frame,
  given,
  number,
  pastedField,
  warnings,
} from "./frame.js";
import { offer } from "./offer.js";

export const load = () => ({});

const fields = () => [
  fileField(),
  pastedField(),
  number("chapter", _("In place of chapter"), { hint: _("Only to replace one that is not yet settled.") }),
  encodingField(),
];

const preview = ({ number, title, prose, length, unit, notes, doubts, estimate }) => [
  h("h3", _("It would be chapter {number}.", { number })),
  title && inBook("p.lead", title),
  h(
    "p",
    _("Paragraphs: {count}. Length: {size} {unit}.", { count: prose.length, size: figure(length), unit: pick(unit) }),
  ),
  warnings([...doubts, ...notes], fields()),
  folded("as-read", _("The text, as it was read"), excerpt(prose)),
  cost(estimate, _("with full context")),
];

export const draw = () =>
  frame(
    _("A chapter of your own"),
    _("It is checked against the book, as its next chapter. Nothing is rewritten unless you ask."),
    null,
    offer({
      path: "check",
      fields: fields(),
      body: async ({ chapter, ...source }) => ({ ...(await given(source)), chapter: numberOf(chapter) }),
      preview,
      confirm: ({ number }) => _("Check it as chapter {number}", { number }),
      then: ({ number }) => go(link(`review/${number}`)),
    }),
  );
