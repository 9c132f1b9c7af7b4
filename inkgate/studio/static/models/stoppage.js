// Why a model or a spending limit has stopped the work, and the way on.

import { inPageWords } from "../commands.js";
import { h } from "../dom.js";
import { ask } from "../forms.js";
import { _, pick } from "../say.js";
import { link } from "../stage.js";
import { button, send } from "../widgets.js";

/** The cause in an author's words, with the provider's own folded away. */
export const explained = ({ plain, details }, id, ...more) =>
  h(
    ".explained",
    h("span", inPageWords(pick(plain)), more),
    details?.[0] && h("details", { id }, h("summary", _("Details")), h("p", pick(details))),
  );

export const stoppageOf = ({ stoppage, chapter, target }) =>
  explained(stoppage, `stopped-${chapter ?? target}`, " ", h("a", { href: link("models") }, _("Mend it in Models")));

export const limitNames = () => ({
  chapter_cost: _("Most money for a chapter"),
  chapter_tokens: _("Most tokens for a chapter"),
  batch_cost: _("Most money for a batch"),
  batch_tokens: _("Most tokens for a batch"),
  book_cost: _("Most money for the whole book"),
  book_tokens: _("Most tokens for the whole book"),
});

/** It asks for the one limit that was reached. */
export function raiseLimit(target, { plain, limit }) {
  const setting = `${limit.scope}_${limit.unit}`;
  const twice = Number((2 * limit.needed).toPrecision(2));
  const open = () =>
    ask(_("Raise the limit"), {
      memory: `raise.${target}.${setting}`,
      intro: pick(plain),
      fields: [
        { name: "most", label: limitNames()[setting], type: "number", min: 0, step: "any", value: twice, required: true },
      ],
      run: ({ most }) => send("models/raise", { target, setting, most: Number(most) }),
    });
  return button(_("Raise the limit"), open, { kind: "primary" });
}
