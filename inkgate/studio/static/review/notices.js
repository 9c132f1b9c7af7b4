// What the author should know before reading a chapter: above all, what they asked for and did not get.

import { h } from "../dom.js";
import { _, inBook, ngettext } from "../say.js";
import { link } from "../stage.js";
import { button, send } from "../widgets.js";
import { act } from "./actions.js";
import { mayRevise, revise } from "./revising.js";

const notice = (said, action) => h(".notice", h("div", said), action);

export function notices(view) {
  const { chapter, snapshot, unheeded, unrepaired, changed_sources: changed } = view;
  const resting = view.state !== "running";
  return h(
    ".column.notices",
    view.edited &&
      view.state === "settled" &&
      notice(
        h(
          "p",
          _("Your edit is in the manuscript, and has yet to be checked. The story’s state is that of the old text."),
        ),
        button(_("Check it now"), () => send(`review/${chapter}/check`, { snapshot }), { kind: "primary" }),
      ),
    unheeded.length > 0 &&
      notice(
        [h("p", _("The editor changed nothing for these notes.")), inBook("blockquote.passage", unheeded.join("\n"))],
        mayRevise(view) && button(_("Ask again…"), () => revise(view, unheeded.join("\n"))),
      ),
    resting &&
      unrepaired.length > 0 &&
      notice(
        h(
          "p",
          ngettext(
            "The editor did not repair {count} finding that it was given.",
            "The editor did not repair {count} findings that it was given.",
            unrepaired.length,
          ),
        ),
        h("a", { href: link(`review/${chapter}/versions`) }, _("See which")),
      ),
    resting &&
      changed.length > 0 &&
      notice(
        h(
          "details",
          h("summary", _("The set-up or the story has changed since this was checked.")),
          changed.join(", "),
        ),
        button(_("Check again"), () => act(view, "review")),
      ),
    view.unseen.map((line) => inBook("p.quiet.unseen", line)),
  );
}
