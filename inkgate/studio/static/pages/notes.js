// A note that stands to affect later work, and withdrawing it.

import { h, joined } from "../dom.js";
import { _, inBook, term } from "../say.js";
import { button, send, stop } from "../widgets.js";

export const standingNote = ({ id, about, kind, text }) =>
  h(
    "article.entry",
    stop(`note-${id}`),
    h("span.numeral", "¶"),
    h("div", h("p.label", joined([inBook("span", about), term("note", kind)])), inBook("p.serif.clamp", text)),
    h(
      ".actions",
      button(_("Withdraw"), () => send("notes/withdraw", { id })),
    ),
  );
