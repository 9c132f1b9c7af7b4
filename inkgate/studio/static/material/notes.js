// The author's notes: setting notes on their way into the book, and the notes that stand to steer later work.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { evidence, quotation, said } from "../facts.js";
import { ask, reason } from "../forms.js";
import { standingNote } from "../pages/notes.js";
import { _, commaList, figure, inBook, ngettext, pgettext, term, terms } from "../say.js";
import { button, send } from "../widgets.js";
import {
  cost,
  encodingField,
  fileField,
  folded,
  frame,
  given,
  linkButton,
  pastedField,
  rule,
  some,
  warnings,
  wayOn,
} from "./frame.js";
import { offer, offerButton, standingOffer } from "./offer.js";

const standingNames = () => ({
  clash: _("Clashes, which are not applied unless you take them"),
  changed: _("Changed since you last gave them"),
  removed: _("No longer in your notes, and to be removed"),
  unverified: _("Not found in your notes, and not applied unless you take them"),
  skipped: _("Skipped before, and not applied unless you take them"),
});
const fateNames = () => ({
  recorded: _("With a card, a rule or an entry"),
  secret: _("Kept from the writer until a scene needs them"),
  note: _("Kept as notes that look-up finds"),
  set_aside: _("Clashing with canon, and shown to no role"),
});

const fields = () => [
  fileField({ label: _("One or more files"), hint: _("Text, Markdown, Word or CSV."), multiple: true }),
  pastedField(),
  encodingField(),
];

export const load = () => get("notes");

const toRead = ({ files, warnings: heard, estimate }) => [
  h("h3", commaList(files)),
  warnings(heard, fields()),
  h("p", _("Nothing enters the book until you have seen what was read from them.")),
  cost(estimate),
];

/** To untick what was ticked by hand takes that back; to untick any other skips it. Likewise the other way. */
function toggled(values, id, [from, to]) {
  return values[from].includes(id)
    ? { [from]: values[from].filter((each) => each !== id) }
    : { [to]: [...values[to], id] };
}

function changeRow({ id, taken, item, quote, line, was, against }, adjust) {
  const onchange = () => adjust((values) => toggled(values, id, taken ? ["take", "skip"] : ["skip", "take"]));
  const opposed = against && against.quote !== was;
  return h(
    "div",
    h(
      "label.tick",
      h("input", { type: "checkbox", id: `change-${id}`, checked: taken, onchange }),
      h(
        "div",
        item ? said(item) : inBook("p", quote),
        item && h("span.said", inBook("span", quote), line && h("cite", _("line {line}", { line }))),
        was && h("span.warning", _("The book has: {was}", { was })),
      ),
    ),
    opposed && h(".against", against.ref ? evidence(against) : quotation(against.quote, _("another note"))),
  );
}

function fileReport({ path, replaces, sentences, added, cut }, place) {
  const fate = ([name, label]) => {
    const own = sentences.filter((each) => each.fate === name);
    const texts = some(own, ({ text }) => inBook("p.said", text));
    return own.length > 0 && folded(`fate-${place}-${name}`, joined([label, figure(own.length)]), texts);
  };
  const edits = [...(cut ?? []).map((text) => ["del", text]), ...(added ?? []).map((text) => ["ins", text])];
  return [
    rule(_("Every sentence of {file}", { file: path })),
    replaces && h("p", _("It takes the place of {path}.", { path: replaces })),
    Object.entries(fateNames()).map(fate),
    edits.length > 0 &&
      folded(
        `edits-${place}`,
        _("Sentences added and cut"),
        some(edits, (edit) => h("p", inBook(...edit))),
      ),
  ];
}

function whatWasRead({ changes, files, is_news }, adjust) {
  const group = (title, belongs) => {
    const own = changes.filter(belongs);
    return own.length > 0 && [rule(title), some(own, (change) => changeRow(change, adjust))];
  };
  return [
    h("h3", is_news || changes.length ? _("What your notes would change") : _("The book has these notes already.")),
    changes.length > 0 && h("p.quiet", _("What is ticked becomes canon.")),
    Object.entries(standingNames()).map(([name, title]) => group(title, ({ standing }) => standing === name)),
    [...new Set(changes.map((change) => change.domain))].map((name) =>
      group(
        name in terms("domain") ? term("domain", name) : pgettext("tab", "Notes"),
        ({ standing, domain }) => standing === "new" && domain === name,
      ),
    ),
    files.map(fileReport),
  ];
}

function waiting({ waiting: files, seen, read, reading }) {
  const discard = button(_("Discard them"), () =>
    ask(_("Discard them"), {
      memory: "notes.discard",
      intro: commaList(files),
      run: () => send("notes/discard", { seen }),
    }),
  );
  const outcome = ({ taken, next }) => [
    h(
      "p",
      _("The notes are in the book."),
      " ",
      ngettext("{count} change was made.", "{count} changes were made.", taken),
    ),
    linkButton(_("See the cards"), "cards"),
    wayOn(next),
  ];
  const about = {
    path: "notes/confirm",
    body: (values) => values,
    preview: whatWasRead,
    others: discard,
    last: [reason({ type: "line" })],
    outcome,
  };
  if (read)
    return standingOffer({ ...about, confirm: () => _("Take them into the book") }, { skip: [], take: [] }, read);
  return (
    !reading &&
    h(
      "section.sheet",
      h("p", _("These have not been read yet: {files}", { files: commaList(files) })),
      h(".actions", offerButton(_("Read them"), { path: "notes/give", preview: toRead }, { kind: "primary" }), discard),
    )
  );
}

export function draw(data) {
  const giving = offer({
    path: "notes/give",
    fields: fields(),
    body: given,
    preview: (shown) => [
      toRead(shown),
      shown.displaces.length > 0 &&
        h("p.notice", _("They take the place of those that wait: {files}", { files: commaList(shown.displaces) })),
    ],
    confirm: () => _("Read them"),
  });
  return frame(
    _("Your notes"),
    _("Notes on your cast, places, rules and secrets become cards and ledger entries. No sentence is dropped."),
    data.reading,
    data.waiting.length ? [waiting(data), folded("give", _("Give other notes instead"), giving)] : giving,
    data.kept.length > 0 && [rule(_("Notes that the book has")), some(data.kept, (name) => h("p", name))],
    data.standing.length > 0 && [rule(_("Notes that steer later work")), data.standing.map(standingNote)],
  );
}
