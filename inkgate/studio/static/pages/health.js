// Checking the book's files, and repairing them.

import { h } from "../dom.js";
import { isRunning, jobAt, jobPanel } from "../jobs.js";
import { _, pick, term } from "../say.js";
import { labelled } from "../transfer/labels.js";
import { button, heading, send } from "../widgets.js";

export const load = async () => ({ job: await jobAt("health") });

export const draw = ({ job }) =>
  h(
    ".column.transfer",
    heading(
      null,
      h("h1", _("Check-up")),
      h("p.lead", _("Looks for missing or damaged files in the book’s folder. No model is called.")),
    ),
    !isRunning(job) &&
      h(
        ".actions.centred",
        button(_("Check the book"), () => send("health"), { kind: !job && "primary" }),
      ),
    jobPanel(job, _("Going through the book’s files…"), found),
  );

function found({ status, mended, by_hand: byHand, mendable, notices }) {
  return [
    h("h2", term("health", status)),
    group(_("Mended"), mended),
    group(_("Only you can mend these"), byHand),
    group(_("Inkgate can mend these"), mendable),
    mendable.total > 0 &&
      h(
        ".actions",
        button(_("Repair"), () => send("health", { repair: true }), { kind: "primary" }),
        h("span.quiet", _("It never changes the story.")),
      ),
    group(_("Worth knowing"), notices),
  ];
}

const group = (title, { rows, total }) =>
  total > 0 &&
  h(
    "section",
    h("h3.label", title),
    h(
      "ul",
      rows.map((words) => h("li", labelled(pick(words)))),
      total > rows.length && h("li.quiet", _("and {more} more", { more: total - rows.length })),
    ),
  );
