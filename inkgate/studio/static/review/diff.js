// What was changed on the way from the draft to the present text, and why.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { _, inBook, ngettext } from "../say.js";
import { empty } from "../widgets.js";
import { finding } from "./findings.js";
import { marked, points } from "./marks.js";

const originNames = () => ({
  draft: _("the first draft"),
  repair: _("a repair"),
  edit: _("your edit"),
  settled: _("the settled text"),
});

const TAGS = { cut: "del", added: "ins" };

/** Unchanged paragraphs are folded away, but for those next to a change. */
function laidOut(paragraphs) {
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

export async function compareInto(element, chapter, body) {
  element.setAttribute("aria-busy", "true");
  try {
    fill(element, laidOut((await post(`review/${chapter}/compare`, body)).paragraphs));
  } catch (error) {
    fill(element, empty(error.message));
  }
  element.removeAttribute("aria-busy");
}

export function repairs(view) {
  const { versions, repaired, chapter } = view;
  if (!versions.length) return empty(_("The text stands as it was first written."));
  const diff = h(".diff");
  const options = versions.map(({ sha256, origin }, place) =>
    h("option", { value: sha256 }, `${place + 1} · ${originNames()[origin]}`),
  );
  // What the editor was given is the draft, or the author's own edit of it.
  const began = versions.findLast(({ origin }) => origin !== "repair") ?? versions[0];
  const from = h(
    "select",
    { value: began.sha256, onchange: () => compareInto(diff, chapter, { version: from.value }) },
    options,
  );
  compareInto(diff, chapter, { version: began.sha256 });
  return h(
    ".leaf",
    { class: repaired.length > 0 && "annotated" },
    h(
      ".controls",
      h("label", _("Changes since"), from),
      h("span.quiet", h("del", _("cut")), " ", h("ins", _("added"))),
    ),
    repaired.length > 0 &&
      h(
        "aside.margin.loose",
        h("h3.label", _("What was repaired")),
        repaired.map((found) => finding(view, found, { past: true })),
      ),
    diff,
  );
}
