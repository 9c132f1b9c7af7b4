// The author's notes on passages. They wait in the browser until they are sent, together, as a revision.

import { h } from "../dom.js";
import { quotation } from "../facts.js";
import { ask } from "../forms.js";
import { keep, recall } from "../kept.js";
import { _, inBook } from "../say.js";
import { follow } from "../selection.js";
import { redraw } from "../stage.js";
import { button, stop } from "../widgets.js";

const ANYWHERE = { start: 0, before: "", after: "", rival: -1 };

export const notesOf = (view) => recall(`notes.${view.identity}`, []);

function keepNotes(view, notes) {
  keep(`notes.${view.identity}`, notes.length ? notes : null);
}

/** Only these: another tab may have added one since. */
export const dropNotes = (view, dropped) =>
  keepNotes(
    view,
    notesOf(view).filter((note) => !dropped.some(({ id }) => id === note.id)),
  );

/** A note follows its words to where they stand now, which is its `passage`. If they are gone, it has none. */
export const locatedNotes = (view) =>
  notesOf(view).map((note) => ({ ...note, passage: follow(view.paragraphs, { ...ANYWHERE, ...note }) }));

/** What is half typed about a passage comes back for that passage, and for no other. */
export const memoryOf = (kind, view, { before, quote, after }) =>
  `${kind}.${view.identity}.${JSON.stringify([before, quote, after])}`;

/** A passage among the words around it, which show which occurrence it is. */
export function inContext({ before, quote, after }) {
  const [head, tail] = [before.split("\n").at(-1), after.split("\n")[0]];
  return inBook("blockquote.passage", { tabindex: quote.includes("\n") && 0 }, head, h("mark.noted", quote), tail);
}

/** `note` is a passage, or a note to reword. */
export function addNote(view, { passage, ...note }) {
  ask(_("A note for the editor"), {
    memory: note.id ? `note.${view.identity}.${note.id}` : memoryOf("note", view, note),
    intro: inContext({ ...ANYWHERE, ...note, ...passage }),
    fields: [
      { name: "note", type: "text", value: note.text, required: true, placeholder: _("She would not say this aloud.") },
    ],
    confirm: _("Keep the note"),
    run({ note: text }) {
      dropNotes(view, [note]);
      keepNotes(view, [...notesOf(view), { id: Date.now(), ...note, text }]);
      getSelection().removeAllRanges();
      redraw();
    },
  });
}

export function noteCard(view, note) {
  const remove = () => {
    dropNotes(view, [note]);
    redraw();
  };
  return h(
    "article.finding.noted",
    stop(`note-${note.id}`),
    h("header", h("b", _("Your note"))),
    !note.passage && quotation(note.quote, _("no longer in the text")),
    inBook("p", note.text),
    h(
      ".actions.small",
      button(_("Edit"), () => addNote(view, note), { key: "e" }),
      button(_("Remove"), remove),
    ),
  );
}
