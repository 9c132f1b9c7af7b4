// How one text differs from another.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { _, inBook, ngettext } from "../say.js";
import { empty } from "../widgets.js";
import { marked, points } from "./marks.js";

const TAGS = { cut: "del", added: "ins" };

/** Unchanged paragraphs are folded away, but for those next to a change. */
export function laidOut(paragraphs) {
  const changed = paragraphs.map((pieces) => pieces.some(([kind]) => kind !== "same"));
  if (!changed.includes(true)) return empty(_("The two are the same."));
  const drawn = [];
  let folded = null;
  paragraphs.forEach((pieces, place) => {
    let end = 0;
    const marks = pieces.map(([kind, said]) => ({
      start: end,
      end: (end += points(said)),
      wrap: (inner) => (kind in TAGS ? h(TAGS[kind], inner) : inner),
    }));
    const words = pieces.map(([, said]) => said).join("");
    const line = inBook(
      "p.prose",
      { class: !changed[place] && "same" },
      marked(words, marks, { emphasis: !changed[place] }),
    );
    if (changed[place - 1] || changed[place] || changed[place + 1]) {
      folded = null;
      drawn.push(line);
    } else {
      if (!folded) drawn.push((folded = h("details.folded", h("summary"))));
      folded.append(line);
      folded.firstChild.textContent = ngettext(
        "{count} paragraph unchanged",
        "{count} paragraphs unchanged",
        folded.children.length - 1,
      );
    }
  });
  return drawn;
}

/** `more` is given the studio's answer, and returns what to put under the differences. */
export async function compareInto(element, chapter, body, more = () => null) {
  element.setAttribute("aria-busy", "true");
  try {
    const answer = await post(`review/${chapter}/compare`, body);
    fill(element, laidOut(answer.paragraphs), more(answer));
  } catch (error) {
    fill(element, empty(error.message));
  }
  element.removeAttribute("aria-busy");
}
