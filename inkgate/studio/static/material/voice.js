// The book's voice: giving a sample, and taking, changing or discarding what is made of it.

import { get } from "../api.js";
import { h } from "../dom.js";
import { quotation } from "../facts.js";
import { ask, linesOf, numberOf } from "../forms.js";
import { _, commaList, inBook, term } from "../say.js";
import { button, send } from "../widgets.js";
import {
  cost,
  encodingField,
  excerpt,
  fileField,
  folded,
  frame,
  given,
  pastedField,
  rule,
  span,
  tellOutcome,
  warnings,
} from "./frame.js";
import { offer } from "./offer.js";

const fields = () => [
  fileField({ label: _("One or more files"), hint: _("Text, Markdown, Word or EPUB."), multiple: true }),
  pastedField(),
  encodingField(),
];

export const load = () => get("voice");

const sampling = () => ({
  preview: ({ sample, warnings: heard, estimate }) => [
    h("h3", _("A model describes how this is written. Nothing changes until you agree with it.")),
    warnings(heard, fields()),
    folded("as-read", _("The text, as it was read"), excerpt(sample.flat())),
    cost(estimate),
  ],
  confirm: () => _("Describe its voice"),
});

const fromFiles = () => offer({ ...sampling(), path: "voice/files", fields: fields(), body: given });

const fromChapters = () =>
  offer({
    ...sampling(),
    path: "voice/chapters",
    fields: span(_("Left blank, the whole book.")),
    body: ({ first, last }) => ({ first: numberOf(first), last: numberOf(last) }),
  });

function actions({ state, seen, description, names, sample, hides_names: hides }) {
  const tell = (what, said, more) => send(`voice/${what}`, { seen, ...more }, () => tellOutcome(() => h("p", said())));
  const accept = () => tell("accept", () => _("The voice is set. Every chapter that is begun from now on follows it."));
  const edit = () =>
    ask(_("Change the description"), {
      memory: `voice.${sample[0][0]}`,
      fields: [
        {
          name: "description",
          type: "text",
          label: _("How you write, in any words"),
          value: description,
          required: true,
        },
        hides && {
          name: "names",
          type: "text",
          label: _("Names to keep out of the story, one on each line"),
          value: names.join("\n"),
        },
      ],
      run: (typed) =>
        tell("edit", () => _("The description is changed."), { ...typed, names: linesOf(typed.names ?? "") }),
    });
  const drop = () =>
    ask(_("Discard it"), {
      memory: "voice.drop",
      intro:
        state === "set"
          ? _("New chapters no longer follow it. It is kept in the book’s archive.")
          : _("The book keeps the voice that it has, if it has one."),
      run: () => tell("drop", () => _("It is discarded.")),
    });
  return h(
    ".actions",
    state === "set"
      ? button(_("Change the description"), edit)
      : button(_("Make it the book’s voice"), accept, { kind: "primary" }),
    button(_("Discard it"), drop, { kind: "bare" }),
  );
}

function described(voice) {
  const { state, description, manners, unverified, habits, names, sample } = voice;
  const line = (text, place) =>
    h("div", inBook("p", text.replace(/^[-*] /, "")), manners[place] && quotation(manners[place].evidence.quote));
  return h(
    "section.sheet",
    h(
      ".effect",
      h("h3", state === "set" ? _("The book’s voice") : _("The proposed voice")),
      linesOf(description).map(line),
      Object.entries(unverified).map(([aspect, value]) =>
        h(
          "p.quiet",
          _("Left out, for want of a sentence that shows it: {aspect}, {value}", {
            aspect: term("voice", aspect),
            value,
          }),
        ),
      ),
      rule(_("Measured in the sample")),
      h(
        "ul",
        habits.map((habit) => inBook("li", habit)),
      ),
      names.length > 0 &&
        h("p", _("Kept out of the story, unless the book has them already: {names}.", { names: commaList(names) })),
      sample.length > 0 && folded("sample", _("The sample"), excerpt(sample.flat())),
      warnings(voice.warnings),
    ),
    actions(voice),
  );
}

export const draw = (voice) =>
  frame(
    _("Your voice"),
    _("A page of your own prose makes new chapters sound like you. Its people and events stay out of the story."),
    voice.reading,
    voice.state === "none" ? fromFiles() : [described(voice), folded("give", _("Give another sample"), fromFiles())],
    voice.settled > 0 && folded("of-chapters", _("Use chapters of this book as the sample"), fromChapters()),
  );
