// A chapter as a guest reads it: its text with the comments beside it, or its options; and their vote.

import { get } from "../api.js";
import { h } from "../dom.js";
import { isWaived, toneOf, withPlaces } from "../facts.js";
import { askForComment, looseThreads, onOption, tallyOf, threadCard, threadMarks, threadsBeside } from "../feedback.js";
import { keep } from "../kept.js";
import { proseOf } from "../review/marks.js";
import { _, bareTitle, inBook, nameOf, term } from "../say.js";
import { selectionTools, within } from "../selection.js";
import { link } from "../stage.js";
import { button, empty, heading, toast } from "../widgets.js";
import { talkOn, visit } from "./visit.js";

export async function load({ parts: [chapter] }) {
  const view = await get(`read/${chapter}`);
  keep("prefers.chapter", view.chapter);
  return view;
}

const seenIn = ({ hash, option_votes: votes }) => hash ?? votes?.seen;
export const holds = (shown, latest) => Boolean(seenIn(shown)) && seenIn(shown) !== seenIn(latest);

let drawn = null;

export function draw(view) {
  // Sending a comment brings the latest text with it, which they must not take for the one that they read.
  if (drawn?.chapter === view.chapter && holds(drawn, view)) toast(_("The author has changed this since you read it."));
  drawn = view;
  const [talk, title] = [talkOn(view), bareTitle(view.title)];
  const waiting = empty(_("The author is working on this chapter. It will be here when it is ready."));
  return h(
    ".review",
    heading(title ? nameOf(view.chapter) : "❦", title ? inBook("h1", title) : h("h1", nameOf(view.chapter))),
    view.paragraphs.length ? text(view, talk) : view.options.length ? options(view, talk) : waiting,
    turning(view),
  );
}

function turning({ previous, next }) {
  const to = (number, label) => (number ? h("a.button", { href: link(`read/${number}`) }, label) : h("span"));
  return h(
    "nav.turning",
    { "aria-label": _("Chapters") },
    to(previous, `‹ ${previous && nameOf(previous)}`),
    h("a", { href: link("contents") }, _("Contents")),
    to(next, `${next && nameOf(next)} ›`),
  );
}

function text(view, talk) {
  const { hash, paragraphs, threads, findings } = view;
  const commenting = (suggest) => (passage) => askForComment(talk, hash, { passage, suggest });
  const tools = selectionTools(paragraphs, [
    { label: _("Comment"), run: commenting(false) },
    visit.role === "editor" && { label: _("Suggest wording"), run: commenting(true) },
  ]);
  const annotated = threads.some(({ passage }) => passage) || findings.some(({ span }) => span);
  return h(
    ".leaf",
    { class: annotated && "annotated" },
    tools,
    paragraphs.map((each) => paragraph(view, talk, each)),
    h(
      "section.afterword",
      h("h2.rule", _("What do you think?")),
      tallyOf(talk, view.votes),
      findings.filter(({ span }) => !span).map(finding),
      looseThreads(threads).map((thread) => threadCard(talk, thread)),
      h(".actions", button(_("Comment on the whole chapter"), () => askForComment(talk, hash))),
    ),
  );
}

function paragraph({ threads, findings }, talk, each) {
  const marks = findings.flatMap((found) => {
    const range = found.span && within(each, found.span);
    return range ? [{ ...range, wrap: (inner) => h("mark", { class: toneOf(found) }, inner) }] : [];
  });
  const beside = [
    ...findings.filter(({ span }) => span?.paragraph === each.paragraph).map(finding),
    ...threadsBeside(threads, each).map((thread) => threadCard(talk, thread)),
  ];
  return h(
    ".paragraph",
    { "data-paragraph": each.paragraph },
    beside.length > 0 && h(".margin", beside),
    proseOf(each.text, [...marks, ...threadMarks(threads, each)]),
  );
}

const finding = (found) =>
  h(
    "article.finding",
    { class: toneOf(found) },
    h(
      "header",
      h("b", term("severity", found.severity)),
      h("span", term("category", found.category)),
      isWaived(found) && h("span.stamp", found.status === "rejected" ? _("dismissed") : _("accepted")),
    ),
    inBook("p", withPlaces(found.issue)),
    found.against && h("blockquote", inBook("span", found.against.quote), h("cite", nameOf(found.against.chapter))),
    found.fix && h("p.fix", h("span.label", _("Suggestion")), " ", inBook("span", found.fix)),
  );

function options({ options: offered, option_votes: votes, threads }, talk) {
  const part = (name, content) => content && h("section", h("h3.label", name), content);
  const list = (tag, lines) => lines?.length > 0 && inBook(tag, lines.map((line) => h("li", line)));
  const option = ({ letter, title, pitch, beats, ending, risks }) =>
    h(
      "article.option",
      h("p.kicker", _("Option {letter}", { letter: letter.toUpperCase() })),
      title && inBook("h2", bareTitle(title) || title),
      inBook("p.lead", pitch),
      part(_("Beats"), list("ol", beats)),
      part(_("How it ends"), ending && inBook("p", ending)),
      part(_("Risks"), list("ul", risks)),
      onOption(threads, letter).map((thread) => threadCard(talk, thread)),
      h("p", button(_("Comment"), () => askForComment(talk, votes.seen, { option: letter }))),
    );
  return [
    h(".pitches", offered.map(option)),
    h("section.afterword.column", h("h2.rule", _("Which would you read?")), tallyOf(talk, votes)),
  ];
}
