// Laying marks over a paragraph. The book counts in code points, and a JavaScript string does not.

import { h } from "../dom.js";
import { inBook, languages } from "../say.js";

const TWO_LINES = 80;
const SCENE_BREAK = /^(?:[*_\-—·•＊※]\s*){3,}$/;
const EMPHASIS = /(?<![\p{L}\p{N}*_])([*_])(?=[^\s*_])(.+?)(?<=[^\s*_])\1(?![\p{L}\p{N}*_])/gu;

export const points = (text) => Array.from(text).length;

/** Where a piece of a paragraph lies in it, if it does. */
export function rangeOf(text, piece, from = 0) {
  const at = piece ? text.indexOf(piece, from) : -1;
  return at < 0 ? null : { start: points(text.slice(0, at)), end: points(text.slice(0, at + piece.length)) };
}

function emphases(text) {
  return [...text.matchAll(EMPHASIS)].flatMap((match) => {
    const { start, end } = rangeOf(text, match[0], match.index);
    const hidden = (at) => ({ start: at, end: at + 1, wrap: (inner) => h("span", { hidden: true }, inner) });
    return [{ start, end, wrap: (inner) => h("em", inner) }, hidden(start), hidden(end - 1)];
  });
}

export const withoutEmphasis = (text) => text.replace(EMPHASIS, "$2");

/** Typewriter quotation marks are shown as a printer would set them. One stands for one, so no offset moves. */
const curled = (text) =>
  text
    .replace(/(?<=^|[\s([—–][*_]?|^[*_])"(?=\S)/g, "“")
    .replace(/"/g, "”")
    .replace(/(?<=^|[\s([—–“])'(?=\D)/g, "‘")
    .replace(/'/g, "’");

/** Each mark is {start, end, wrap}. They may overlap, and may reach beyond the paragraph. */
export function marked(text, given = [], { emphasis = true } = {}) {
  const characters = Array.from(languages.book === "en" ? curled(text) : text);
  const marks = [...(emphasis ? emphases(text) : []), ...given];
  const inside = marks.flatMap(({ start, end }) => [start, end]).filter((at) => at > 0 && at < characters.length);
  const cuts = [...new Set([0, ...inside, characters.length])].sort((one, other) => one - other);
  return cuts.slice(1).map((end, place) => {
    const over = marks.filter((mark) => mark.start < end && mark.end > cuts[place]);
    return over.reduce((inner, mark) => mark.wrap(inner), characters.slice(cuts[place], end).join(""));
  });
}

/** A paragraph as a book sets it. */
export const proseOf = (text, marks) =>
  SCENE_BREAK.test(text)
    ? h("p.break", "⁂")
    : inBook("p.prose", { class: text.length > TWO_LINES && "long" }, marked(text, marks));
