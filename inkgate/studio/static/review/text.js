// The chapter as a page of a book, with each finding in the margin beside its sentence.

import { h } from "../dom.js";
import { impact } from "../impacts.js";
import { _, inBook, ngettext } from "../say.js";
import { link } from "../stage.js";
import { finding, toneOf } from "./findings.js";
import { marked, points, rangeOf } from "./marks.js";
import { addNote, locatedNotes, noteButton, noteCard } from "./notes.js";
import { offered } from "./offered.js";

const TWO_LINES = 80;
const SCENE_BREAK = /^(?:[*_\-—·•＊※]\s*){3,}$/;

export function text(view, { p: sought }) {
  const located = view.findings.filter((found) => found.span?.text_sha256 === view.hash);
  const notes = locatedNotes(view);
  const loose = [
    ...view.findings.filter((found) => !located.includes(found)).map((found) => finding(view, found)),
    ...notes.filter((note) => !note.range).map((note) => noteCard(view, note)),
  ];
  const annotated = view.findings.length + notes.length > 0;
  const paragraphs = view.paragraphs.map((each) => paragraph(view, each, located, notes, Number(sought)));
  return [
    view.changed_sources.length > 0 &&
      h(
        ".column",
        h(
          ".notice",
          h(
            "p",
            _("Changed since the review: {changed_sources}. “Check again”, under More, reads it against them.", {
              changed_sources: view.changed_sources.join(", "),
            }),
          ),
        ),
      ),
    view.unseen.length > 0 &&
      h(
        ".column",
        view.unseen.map((line) => inBook("p.quiet.unseen", line)),
      ),
    offered(view),
    impacts(view),
    h(
      ".leaf",
      { class: annotated && "annotated" },
      loose.length > 0 && h("aside.margin.loose", loose),
      paragraphs,
      noteButton(view),
    ),
  ];
}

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

function paragraph(view, { paragraph: number, start, text: words }, located, notes, sought) {
  const end = start + points(words);
  const touching = located.filter(({ span }) => span.start < end && span.end > start);
  const own = notes.filter((note) => note.range && note.paragraph === number);
  const broken = view.impact
    .filter((found) => found.chapter === view.chapter)
    .map((found) => rangeOf(words, found.quote));
  const marks = [
    ...touching.map((found) => ({
      start: found.span.start - start,
      end: found.span.end - start,
      wrap: mark(toneOf(found), `finding-${found.id}`),
    })),
    ...own.map((note) => ({ ...note.range, wrap: mark("noted", `note-${note.id}`) })),
    ...broken.filter(Boolean).map((range) => ({ ...range, wrap: mark("blocking", "impacts") })),
  ];
  const beside = [
    ...touching.filter(({ span }) => span.paragraph === number).map((found) => finding(view, found)),
    ...own.map((note) => noteCard(view, note)),
  ];
  const label = _("Note on paragraph {number}", { number });
  return h(
    ".paragraph",
    { "data-paragraph": number, class: number === sought && "sought" },
    beside.length > 0 && h("aside.margin", beside),
    h("button.number", {
      onclick: () => addNote(view, { paragraph: number, quote: words }),
      title: label,
      "aria-label": label,
      tabindex: -1,
      "data-number": number,
    }),
    SCENE_BREAK.test(words)
      ? h("p.break", "⁂")
      : inBook("p.prose", { class: words.length > TWO_LINES && "long" }, marked(words, marks)),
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
