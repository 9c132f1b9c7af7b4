// Asking the editor for a revision: of the chapter, from notes; or of the selected words alone.

import { h } from "../dom.js";
import { quotation } from "../facts.js";
import { ask, reason } from "../forms.js";
import { needsDecision } from "../progress.js";
import { _, inBook } from "../say.js";
import { extentOf } from "../selection.js";
import { send } from "../widgets.js";
import { dropNotes, inContext, locatedNotes, memoryOf } from "./notes.js";

export const mayRevise = (view) => (view.state === "settled" && !view.edited) || needsDecision(view);

/** `said` is what to begin from, if they are asking again. */
export function revise(view, said = "") {
  const { chapter, snapshot } = view;
  const located = locatedNotes(view);
  const notes = located.map(({ passage, quote, text }) => ({ words: extentOf(passage), quote, text }));
  const shown = ({ passage, quote, text }) =>
    h("div", passage ? inContext(passage) : quotation(quote, _("no longer in the text")), inBook("p", text));
  ask(_("Ask for a revision"), {
    memory: `revision.${view.identity}`,
    intro: [h("p.quiet", _("The editor revises from your notes, and the result is checked.")), located.map(shown)],
    fields: [reason({ label: _("On the chapter as a whole"), value: said, required: !notes.length })],
    run: ({ why }) => send(`review/${chapter}/revise`, { snapshot, notes, why }, () => dropNotes(view, located)),
  });
}

export function rewrite(view, passage) {
  const { chapter, snapshot } = view;
  ask(_("Rewrite these words"), {
    memory: memoryOf("rewrite", view, passage),
    intro: [
      inContext(passage),
      h("p.quiet", _("The editor offers versions of these words alone. Nothing changes until you pick one.")),
      view.state === "settled" && h("p.quiet", _("The book keeps the settled text until you approve the new one.")),
    ],
    fields: [
      reason({ label: _("What should change"), required: true, placeholder: _("Plainer, and shorter.") }),
      { name: "versions", label: _("How many versions"), type: "number", max: 3, value: 3, required: true, half: true },
    ],
    confirm: _("Offer versions"),
    run: ({ why, versions }) =>
      send(`review/${chapter}/rewrite`, { snapshot, words: extentOf(passage), why, versions: Number(versions) }, () =>
        getSelection().removeAllRanges(),
      ),
  });
}
