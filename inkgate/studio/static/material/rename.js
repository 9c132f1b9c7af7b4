// Changing a name throughout the book.

import { get } from "../api.js";
import { h } from "../dom.js";
import { linesOf, reason } from "../forms.js";
import { _, ngettext } from "../say.js";
import { latestChange, renamePreview } from "./bookwide.js";
import { frame, linkButton } from "./frame.js";
import { offer } from "./offer.js";

export const load = () => get("bookwide");

const phrases = (name, label, flag) => ({
  name,
  label,
  flag,
  type: "text",
  half: true,
  adjustable: true,
  hint: _("Phrases, one on each line."),
});

export const draw = ({ latest }, { params }) =>
  frame(
    _("Rename"),
    _("A name changes in the text, cards, ledgers and plans. Look-alikes are left, and no model is called."),
    null,
    latestChange(latest),
    offer({
      path: "rename",
      name: `rename.${params.name ?? ""}`,
      fields: [
        { name: "old", label: _("The name as it is"), value: params.name, required: true, half: true },
        { name: "new", label: _("The new name"), required: true, half: true },
        phrases("also", _("Change it here too"), "--also"),
        phrases("but", _("Leave it here"), "--except"),
        {
          name: "merge",
          type: "check",
          flag: "--merge",
          label: _("The new name is in the book already, and means the same"),
        },
        reason({ type: "line" }),
      ],
      body: (values) => ({ ...values, also: linesOf(values.also), but: linesOf(values.but) }),
      preview: renamePreview,
      confirm: ({ places, pages }) => (places > 0 || Object.keys(pages).length > 0) && _("Rename"),
      outcome: ({ places, ...names }) => [
        h(
          "p",
          _("{old} is now {new}, in {places}.", {
            ...names,
            places: ngettext("{count} place", "{count} places", places),
          }),
        ),
        linkButton(_("In the text"), "search", { q: names.new }),
      ],
    }),
  );
