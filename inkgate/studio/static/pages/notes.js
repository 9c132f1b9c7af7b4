// A note that stands to affect later work, and withdrawing it.

import { h, joined } from "../dom.js";
import { _, inBook } from "../say.js";
import { button, send, stop } from "../widgets.js";

const kindNames = () => ({
  steer: _("Steering"),
  revision: _("Revision"),
  resolve: _("How to fix a finding"),
  reject: _("Why you turned it down"),
  merge: _("How to merge"),
  edit: _("How to change an option"),
  work: _("For the planner"),
});

export const standingNote = ({ id, about, kind, text }) =>
  h(
    "article.entry",
    stop(`note-${id}`),
    h("span.numeral", "¶"),
    h("div", h("p.label", joined([inBook("span", about), kindNames()[kind]])), inBook("p.serif.clamp", text)),
    h(
      ".actions",
      button(_("Withdraw"), () => send("notes/withdraw", { id })),
    ),
  );
