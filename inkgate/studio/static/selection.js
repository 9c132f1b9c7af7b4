// Turning what is selected, by mouse, touch or keyboard, into an exact passage. manuscripts/selection.py is its other half.
//
// The page draws each of the server's `paragraphs` ({paragraph, start, text}) as `[data-paragraph] .prose`, character for
// character, inside a positioned element that also holds selectionTools(). A passage's `start` and `end` count code
// points from the start of the whole text. They are all that the server needs, with the hash of that text.

import { h } from "./dom.js";
import { points } from "./review/marks.js";
import { _ } from "./say.js";

const SURROUNDINGS = 32;
const PROSE = "[data-paragraph] .prose";

const endOf = ({ start, text }) => start + points(text);

/** The text's characters, each at its own offset. */
function charactersOf(paragraphs) {
  const characters = Array(endOf(paragraphs.at(-1))).fill("\n");
  for (const { start, text } of paragraphs) Array.from(text).forEach((each, at) => (characters[start + at] = each));
  return characters;
}

/** Where the words stand, and how many characters of these surroundings they have there. */
function occurrences(characters, { quote, before, after }) {
  const shared = (sought, from, step) => {
    const differs = sought.findIndex((each, at) => characters[from + at * step] !== each);
    return differs < 0 ? sought.length : differs;
  };
  const [words, behind, ahead] = [[...quote], [...before].reverse(), [...after]];
  return [...characters.keys()]
    .filter((at) => shared(words, at, 1) === words.length)
    .map((at) => ({ at, likeness: shared(behind, at - 1, -1) + shared(ahead, at + words.length, 1) }));
}

/** As schemas/selection.py has it; or null if there is only space between the two. */
function passageAt(paragraphs, start, end) {
  const characters = charactersOf(paragraphs);
  while (start < end && !characters[start].trim()) start++;
  while (start < end && !characters[end - 1].trim()) end--;
  if (start >= end) return null;
  const slice = (from, to) => characters.slice(Math.max(paragraphs[0].start, from), to).join("");
  const numberAt = (at) => paragraphs.findLast((each) => each.start <= at).paragraph;
  const words = {
    quote: slice(start, end),
    before: slice(start - SURROUNDINGS, start),
    after: slice(end, end + SURROUNDINGS),
  };
  const others = occurrences(characters, words).filter(({ at }) => at !== start);
  const rival = Math.max(-1, ...others.map(({ likeness }) => likeness));
  return { start, end, first: numberAt(start), last: numberAt(end - 1), ...words, rival };
}

/** All that the server needs of a passage. */
export const extentOf = (passage) => passage && { start: passage.start, end: passage.end };
export const wholeParagraph = (paragraphs, paragraph) => passageAt(paragraphs, paragraph.start, endOf(paragraph));

/** The same words in another text, or null if they are gone. Another occurrence never stands in for them. */
export function follow(paragraphs, passage) {
  const enough = Math.min(passage.rival + 1, points(passage.before + passage.after));
  const away = ({ at }) => Math.abs(at - passage.start);
  const [best] = (paragraphs.length ? occurrences(charactersOf(paragraphs), passage) : [])
    .filter(({ likeness }) => likeness >= enough)
    .sort((one, other) => other.likeness - one.likeness || away(one) - away(other));
  return best ? passageAt(paragraphs, best.at, best.at + points(passage.quote)) : null;
}

/** What a paragraph has of a passage, as marked() takes it; or null. */
export const within = (paragraph, { start, end }) =>
  start < endOf(paragraph) && end > paragraph.start
    ? { start: start - paragraph.start, end: end - paragraph.start }
    : null;

/** The passage that is selected now, or null. Whatever lies in the margin between its paragraphs is no part of it. */
export function selected(paragraphs) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const touched = [...document.querySelectorAll(PROSE)].filter((prose) => range.intersectsNode(prose));
  if (!touched.length) return null;
  const offsetOf = (prose, node, at, otherwise) => {
    const paragraph = paragraphs[prose.closest("[data-paragraph]").dataset.paragraph - 1];
    if (!prose.contains(node)) return otherwise(paragraph);
    const before = new Range();
    before.setStart(prose, 0);
    before.setEnd(node, at);
    return paragraph.start + points(before.toString());
  };
  return passageAt(
    paragraphs,
    offsetOf(touched[0], range.startContainer, range.startOffset, ({ start }) => start),
    offsetOf(touched.at(-1), range.endContainer, range.endOffset, endOf),
  );
}

let shown = null;

/** The buttons that appear under a selection. Each action is {label, key, run(passage)}. Put this before the text. */
export function selectionTools(paragraphs, actions) {
  // Pressing one must not clear the selection that it is for.
  const hold = (event) => event.preventDefault();
  const tool = ({ label, key, run }) => {
    const onclick = () => shown.passage && run(shown.passage);
    return h("button.primary", { type: "button", "data-key": key, onclick, onmousedown: hold }, label);
  };
  const tools = h("span.selection-tools", { hidden: true }, actions.filter(Boolean).map(tool));
  const start = h(
    "button.select-by-keys",
    { type: "button", "data-key": "v", onclick: startByKeys },
    _("Select words by keyboard: the arrows move, Shift extends, Tab reaches the buttons, Esc ends."),
  );
  shown = { paragraphs, tools, start, passage: null, byKeys: null };
  return [start, tools];
}

document.addEventListener("selectionchange", () => {
  if (!shown?.tools.isConnected) return;
  const { tools, paragraphs } = shown;
  shown.passage = selected(paragraphs);
  tools.hidden = !shown.passage;
  if (tools.hidden) return;
  const [box, frame] = [getSelection().getRangeAt(0), tools.offsetParent].map((each) => each.getBoundingClientRect());
  const left = box.left + (box.width - tools.offsetWidth) / 2;
  // A phone has its own menu above the selection, and its handles just below.
  tools.style.top = `${Math.min(box.bottom + 20, innerHeight - 120) - frame.top}px`;
  tools.style.left = `${Math.max(8, Math.min(left, innerWidth - tools.offsetWidth - 8)) - frame.left}px`;
});

/** A browser gives no caret to text that cannot be edited, so the arrows step through its words and stops. */
function startByKeys() {
  const words = [...document.querySelectorAll(PROSE)].flatMap((prose) =>
    [...new Intl.Segmenter(prose.lang || undefined, { granularity: "word" }).segment(prose.textContent)]
      .filter(({ segment }) => segment.trim())
      .map(({ index, segment }) => ({ prose, start: index, end: index + segment.length })),
  );
  const inSight = Math.max(
    0,
    words.findIndex(({ prose }) => prose.getBoundingClientRect().bottom > 80),
  );
  shown.start.focus({ preventScroll: true });
  shown.byKeys = { words, anchor: inSight, head: inSight };
  showByKeys(shown.byKeys);
}

function showByKeys({ words, anchor, head }) {
  const [first, last] = [words[Math.min(anchor, head)], words[Math.max(anchor, head)]];
  words[head].prose.scrollIntoView({ block: "nearest" });
  getSelection().setBaseAndExtent(...placeIn(first.prose, first.start), ...placeIn(last.prose, last.end));
}

function placeIn(prose, offset) {
  const walker = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
  while (offset > walker.nextNode().length) offset -= walker.currentNode.length;
  return [walker.currentNode, offset];
}

addEventListener("keydown", (event) => {
  const byKeys = shown?.byKeys;
  if (!byKeys || !shown.start.parentNode.contains(event.target) || event.target.matches("input, textarea")) return;
  if (event.key === "Escape" || getSelection().isCollapsed) {
    shown.byKeys = null;
    return getSelection().removeAllRanges();
  }
  const { words, head } = byKeys;
  const opening = (at) => words.findIndex(({ prose }) => prose === words[Math.max(0, at)].prose);
  const closing = (at) => words.findLastIndex(({ prose }) => prose === words[Math.min(words.length - 1, at)].prose);
  const to = {
    ArrowLeft: head - 1,
    ArrowRight: head + 1,
    ArrowUp: opening(head - 1),
    ArrowDown: event.shiftKey ? closing(head + 1) : closing(head) + 1,
  }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  if (!words[to]) return;
  byKeys.head = to;
  if (!event.shiftKey) byKeys.anchor = to;
  showByKeys(byKeys);
});
