// The chapter as a page of a book, with each finding in the margin beside its sentence.

import { guestsSay, threadCards } from "../comments.js";
import { h } from "../dom.js";
import { toneOf } from "../facts.js";
import { threadMarks, threadsBeside } from "../feedback.js";
import { impact } from "../impacts.js";
import { _, ngettext } from "../say.js";
import { selectionTools, wholeParagraph, within } from "../selection.js";
import { link } from "../stage.js";
import { finding } from "./findings.js";
import { liveDraft, mayBeDrafting } from "./live.js";
import { points, proseOf, rangeOf } from "./marks.js";
import { addNote, locatedNotes, noteCard } from "./notes.js";
import { offered } from "./offered.js";
import { mayRevise, rewrite } from "./revising.js";
import { soughtParagraph } from "./sought.js";

export function text(view, params) {
  const sought = soughtParagraph(view.paragraphs, params);
  const located = view.findings.filter((found) => found.span?.text_sha256 === view.hash);
  const notes = locatedNotes(view);
  const loose = [
    ...view.findings.filter((found) => !located.includes(found)).map((found) => finding(view, found)),
    ...notes.filter((note) => !note.passage).map((note) => noteCard(view, note)),
  ];
  const annotated = view.findings.length + notes.length + threadsOf(view).length > 0;
  const paragraphs = view.paragraphs.map((each) => [
    paragraph(view, each, located, notes, sought),
    each.paragraph === view.offered?.last && offered(view, { sought: !sought }),
  ]);
  return [
    mayBeDrafting(view) && liveDraft(view),
    params.p && !sought && h("p.notice.column.sought", _("The passage that you followed a link to is no longer in this chapter.")),
    impacts(view),
    view.said.votes?.seen === view.hash && guestsSay(view.said, mayRevise(view)),
    h(
      ".leaf",
      { class: annotated && "annotated" },
      selectionTools(view.paragraphs, [
        { label: _("Add a note"), key: "n", run: (passage) => addNote(view, passage) },
        mayRevise(view) && { label: _("Rewrite…"), key: "w", run: (passage) => rewrite(view, passage) },
      ]),
      loose.length > 0 && h("aside.margin.loose", loose),
      paragraphs,
    ),
  ];
}

// The two are read side by side, and offsets into one text are no use in another.
const threadsOf = ({ said, hash }) => (said.votes?.seen === hash ? said.threads.filter(({ passage }) => passage) : []);

function impacts({ impact: found, impacts: count, chapter }) {
  if (!count) return null;
  const own = found[0].chapter === chapter;
  return h(
    "details.column.unfold",
    { id: "impacts", open: own },
    h(
      "summary",
      own
        ? ngettext("A rewrite has broken {count} passage here", "A rewrite has broken {count} passages here", count)
        : ngettext(
            "This version breaks {count} passage in later chapters",
            "This version breaks {count} passages in later chapters",
            count,
          ),
    ),
    found.map((each, place) => impact(each, place)),
    count > found.length &&
      h("p", h("a", { href: own ? link("inbox") : link("impact", { chapter }) }, _("See them all"))),
  );
}

function paragraph(view, each, located, notes, sought) {
  const { paragraph: number, start, text: words } = each;
  const end = start + points(words);
  const touching = located.filter(({ span }) => span.start < end && span.end > start);
  const own = notes.filter((note) => note.passage && within(each, note.passage));
  const broken = view.impact
    .filter((found) => found.chapter === view.chapter)
    .map((found) => rangeOf(words, found.quote));
  const marks = [
    ...touching.map((found) => ({
      start: found.span.start - start,
      end: found.span.end - start,
      wrap: mark(toneOf(found), `finding-${found.id}`),
    })),
    ...own.map((note) => ({ ...within(each, note.passage), wrap: mark("noted", `note-${note.id}`) })),
    ...broken.filter(Boolean).map((range) => ({ ...range, wrap: mark("blocking", "impacts") })),
    ...threadMarks(threadsOf(view), each),
  ];
  const beside = [
    ...touching.filter(({ span }) => span.paragraph === number).map((found) => finding(view, found)),
    ...own.filter(({ passage }) => passage.first === number).map((note) => noteCard(view, note)),
    ...threadCards(view.said, threadsBeside(threadsOf(view), each), mayRevise(view)),
  ];
  const label = _("Note on paragraph {number}", { number });
  return h(
    ".paragraph",
    { "data-paragraph": number, class: number === sought && "sought" },
    beside.length > 0 && h("aside.margin", beside),
    h("button.number", {
      onclick: () => addNote(view, wholeParagraph(view.paragraphs, each)),
      title: label,
      "aria-label": label,
      tabindex: -1,
      "data-number": number,
    }),
    proseOf(words, marks),
  );
}

function mark(tone, card) {
  const onclick = () => getSelection().isCollapsed && document.getElementById(card)?.focus();
  return (inner) => h("mark", { class: tone, "data-card": card, onclick }, inner);
}

function light({ target }) {
  const card = target.closest?.("[data-card]")?.dataset.card ?? target.closest?.("[data-stop]")?.id;
  for (const each of document.querySelectorAll(".leaf mark, .leaf [data-stop]")) {
    each.classList.toggle("lit", (each.dataset.card ?? each.id) === card);
  }
}

addEventListener("focusin", light);
addEventListener("pointerover", light);
