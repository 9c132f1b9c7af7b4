// Having imported chapters read, for what they make true.

import { get } from "../api.js";
import { h } from "../dom.js";
import { _, ngettext } from "../say.js";
import { cost, frame, linkButton } from "./frame.js";
import { offerButton } from "./offer.js";

export const load = () => get("extract");

const sheet = (said, ...actions) => h("section.sheet", h("p", said), actions.some(Boolean) && h(".actions", actions));

function toRead({ settled, unread, can_read }) {
  if (!settled) return sheet(_("The book has no settled chapter to read."));
  if (!can_read) return sheet(_("Every chapter has been read already."), linkButton(_("Audit"), "audit"));
  return sheet(
    unread
      ? _("Chapter {number} is the first that has not been read.", { number: unread })
      : _("The book’s style has not been read."),
    offerButton(
      _("Read the chapters"),
      { path: "extract", preview: ({ estimate }) => cost(estimate, _("with full context")) },
      { kind: "primary" },
    ),
  );
}

export const draw = (data) =>
  frame(
    _("Extract facts and style"),
    _("Imported chapters are only text. Reading proposes their facts and style, so that new chapters can follow them."),
    data.reading,
    !data.reading && toRead(data),
    (data.extracted > 0 || data.style) &&
      sheet(
        data.extracted
          ? ngettext(
              "What was read from {count} chapter waits for you.",
              "What was read from {count} chapters waits for you.",
              data.extracted,
            )
          : _("The style that was read waits for you."),
        linkButton(_("Look it over"), "proposals"),
      ),
  );
