// The draft, as it is written.

import { get } from "../api.js";
import { h } from "../dom.js";
import { _, inBook } from "../say.js";
import { marked } from "./marks.js";

const MILLISECONDS_APART = 500;

/** So that drawing the page again does not blank it. */
let last = { step: null, paragraphs: [] };

export const mayBeDrafting = ({ state, stage }) => state === "running" && ["S1", "S3"].includes(stage);

export function liveDraft({ chapter, step }) {
  const text = h("div");
  const draw = (paragraphs, before) => {
    // Only what has changed is replaced, so the rest can be read and selected in peace.
    const differs = paragraphs.findIndex((words, place) => words !== before[place]);
    const same = differs < 0 ? paragraphs.length : differs;
    while (text.children.length > same) text.lastChild.remove();
    text.append(...paragraphs.slice(same).map((words) => h(".paragraph", inBook("p.prose", marked(words)))));
  };
  const look = async () => {
    if (!text.isConnected) return;
    const now = !document.hidden && (await get(`review/${chapter}/draft`, { step }).catch(() => null));
    if (now?.paragraphs && text.isConnected) {
      const end = text.getBoundingClientRect().bottom;
      draw(now.paragraphs, last.paragraphs);
      last = { step, paragraphs: now.paragraphs };
      // A reader who has come to the end is kept there.
      if (scrollY > 0 && end < innerHeight) scrollBy(0, text.getBoundingClientRect().bottom - end);
    }
    setTimeout(look, MILLISECONDS_APART);
  };
  if (last.step !== step) last = { step, paragraphs: [] };
  draw(last.paragraphs, []);
  setTimeout(look);
  return h(
    "section.leaf.live",
    text,
    h("p.quiet.centred", _("This is the draft as it is written. It has yet to be checked, and may change.")),
  );
}
