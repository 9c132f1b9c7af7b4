// The fields of importing and exporting. A message that names one by its command-line flag is given its label.

import { inPageWords } from "../commands.js";
import { _ } from "../say.js";

export const labels = () => ({
  encoding: _("Encoding"),
  pattern: _("Headings begin with"),
  keep_notices: _("Keep adverts, page markers and authors’ notes in the text"),
  append: _("Put it after the book’s chapters"),
  as_chapters: _("These are finished chapters"),
  chapters: _("From chapter"),
  drafts: _("Include what is not settled"),
});

export const labelled = (message) =>
  inPageWords(message).replace(/--([a-z-]+)/g, (whole, flag) => {
    const label = labels()[flag.replace("-", "_")];
    return label ? _("“{label}”", { label }) : whole;
  });

export function relabel(refusal) {
  refusal.message = labelled(refusal.message);
  throw refusal;
}
