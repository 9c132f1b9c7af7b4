// The author's notes on passages. They wait in the browser until they are sent, together, as a revision.

import { h } from "../dom.js";
import { quotation } from "../facts.js";
import { ask } from "../forms.js";
import { keep, recall } from "../kept.js";
import { _, inBook } from "../say.js";
import { redraw } from "../stage.js";
import { button, stop, toast } from "../widgets.js";
import { rangeOf } from "./marks.js";

const LONGEST_QUOTE = 160;

export const notesOf = (view) => recall(`notes.${view.chapter}`, []);

export function keepNotes(view, notes) {
  keep(`notes.${view.chapter}`, notes.length ? notes : null);
}

/** A note follows its words to whichever paragraph has them now. If none has, it has no range. */
export function locatedNotes(view) {
  return notesOf(view).map((note) => {
    const having = view.paragraphs.filter(({ text }) => text.includes(note.quote));
    const home = having.find(({ paragraph }) => paragraph === note.paragraph) ?? having[0];
    const range = home && (rangeOf(home.text, note.quote, note.from) ?? rangeOf(home.text, note.quote));
    return home ? { ...note, paragraph: home.paragraph, range } : note;
  });
}

/** As the editor is given them: it knows paragraphs by number. */
export function inWords(view) {
  const line = ({ paragraph, range, quote, text }) =>
    `${range ? `[${paragraph}] ` : ""}«${Array.from(quote).slice(0, LONGEST_QUOTE).join("")}» ${text}`;
  return locatedNotes(view).map(line);
}

export function addNote(view, { id, paragraph, from, quote, text: old }) {
  ask(_("A note for the editor"), {
    memory: `note.${view.chapter}.${id ?? paragraph}`,
    intro: quotation(quote),
    fields: [
      { name: "note", type: "text", value: old, required: true, placeholder: _("She would not say this aloud.") },
    ],
    confirm: _("Keep the note"),
    run({ note: text }) {
      const others = notesOf(view).filter((note) => note.id !== id);
      keepNotes(view, [...others, { id: id ?? Date.now(), paragraph, from, quote, text }]);
      getSelection().removeAllRanges();
      redraw();
    },
  });
}

export function noteCard(view, note) {
  const remove = () => {
    keepNotes(
      view,
      notesOf(view).filter(({ id }) => id !== note.id),
    );
    redraw();
  };
  return h(
    "article.finding.noted",
    stop(`note-${note.id}`),
    h("header", h("b", _("Your note"))),
    !note.range && quotation(note.quote, _("no longer in the text")),
    inBook("p", note.text),
    h(
      ".actions.small",
      button(_("Edit"), () => addNote(view, note), { key: "e" }),
      button(_("Remove"), remove),
    ),
  );
}

/** What is selected of the first paragraph that the selection takes anything from. */
function selected() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  for (const prose of document.querySelectorAll(".leaf .prose")) {
    const range = selection.getRangeAt(0).cloneRange();
    if (!range.intersectsNode(prose)) continue;
    if (!prose.contains(range.startContainer)) range.setStart(prose, 0);
    if (!prose.contains(range.endContainer)) range.setEnd(prose, prose.childNodes.length);
    const before = range.cloneRange();
    before.setStart(prose, 0);
    const [end, size] = [before.toString().length, range.toString().length];
    const paragraph = Number(prose.parentNode.dataset.paragraph);
    if (range.toString().trim()) return { paragraph, from: end - size, end, box: range.getBoundingClientRect() };
  }
  return null;
}

export function noteButton(view) {
  const onclick = () => {
    const passage = selected();
    if (!passage) return toast(_("Select some words, or a paragraph’s number, to leave a note."));
    const { paragraph, from, end } = passage;
    return addNote(view, { paragraph, from, quote: view.paragraphs[paragraph - 1].text.slice(from, end).trim() });
  };
  // Pressing it must not clear the selection that it is for.
  const onpointerdown = (event) => event.preventDefault();
  return h(
    "button.primary",
    { id: "add-note", "data-key": "n", hidden: true, onclick, onpointerdown, onmousedown: onpointerdown },
    _("Add a note"),
  );
}

document.addEventListener("selectionchange", () => {
  const floating = document.getElementById("add-note");
  if (!floating) return;
  const passage = selected();
  floating.hidden = !passage;
  if (!passage) return;
  const leaf = floating.parentNode.getBoundingClientRect();
  floating.style.top = `${passage.box.bottom - leaf.top + 8}px`;
  floating.style.left = `${passage.box.left + passage.box.width / 2 - leaf.left}px`;
});
