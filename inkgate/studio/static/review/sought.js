// The paragraph that a link means. A link gives a number and some words, for an edit may have moved the paragraph.

const ALIKE = 0.7;
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The number of the paragraph that has most of the words, the nearest if several do; or null if none has them. */
export function soughtParagraph(paragraphs, { p, words }) {
  const [number, sought] = [Number(p), letters(words ?? "")];
  if (!sought) return paragraphs.some(({ paragraph }) => paragraph === number) ? number : null;
  const pieces = Array.from({ length: Math.max(1, sought.length - 3) }, (__, at) => sought.slice(at, at + 4));
  const scored = paragraphs.map(({ paragraph, text }) => {
    const own = letters(text);
    return { paragraph, share: pieces.filter((piece) => own.includes(piece)).length / pieces.length };
  });
  const away = ({ paragraph }) => Math.abs(paragraph - number);
  const [best] = scored.sort((one, other) => other.share - one.share || away(one) - away(other));
  return best?.share >= ALIKE ? best.paragraph : null;
}
