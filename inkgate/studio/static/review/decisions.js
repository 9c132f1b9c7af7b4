// The bar at the foot of a chapter, and the decisions that are taken from it.

import { post } from "../api.js";
import { h } from "../dom.js";
import { said, whyHeld, whyLook } from "../facts.js";
import { ask, reason } from "../forms.js";
import { impact } from "../impacts.js";
import { goOn, needsDecision, standing } from "../progress.js";
import { _, inBook, ngettext, pgettext } from "../say.js";
import { go, link } from "../stage.js";
import { button, send, toast } from "../widgets.js";
import { act, more } from "./actions.js";
import { tally } from "./changes.js";
import { unsavedEdit } from "./editor.js";
import { notesOf } from "./notes.js";
import { mayRevise, revise } from "./revising.js";
import { approvalOf, forget, itemsOf, orphans } from "./choices.js";

export const isAtRest = (view) => needsDecision(view) || (view.cancelled && Boolean(view.findings.length));
export const decide = (view, fields, taken) =>
  send(`review/${view.chapter}/decide`, { snapshot: view.snapshot, ...fields }, taken);

export function decisionBar(view, tab) {
  if (tab === "editor") return null;
  const { chapter, state } = view;
  const notes = notesOf(view).length;
  const undecided = view.findings.filter((found) => found.needs_decision);
  const approvable = needsDecision(view) && view.waiting_for === "approval";
  const inTurn = chapter <= view.first_unsettled;
  let note =
    state === "settled"
      ? tab === "text" && _("Select some words to leave a note, or to have them rewritten.")
      : standing(view);
  if (undecided.length && needsDecision(view)) {
    const href = link(`review/${chapter}/text`, { p: undecided[0].span?.paragraph });
    note = h(
      "a",
      { href },
      ngettext("{count} finding needs your decision", "{count} findings need your decision", undecided.length),
    );
  }
  if (view.offered && needsDecision(view))
    note = h("a", { href: link(`review/${chapter}/text`, { p: view.offered.last }) }, standing(view));
  if (approvable) note = h("a", { id: "tally", href: link(`review/${chapter}/changes`) }, tally(view));
  return h(
    "footer.bar",
    { class: state === "settled" && !notes && "resting" },
    h("span.quiet", note),
    h(
      ".actions",
      button(_("More…"), () => more(view), { kind: "bare", key: "m" }),
      notes > 0 &&
        mayRevise(view) &&
        button(ngettext("Revise from {count} note", "Revise from {count} notes", notes), () => revise(view), {
          key: "r",
        }),
      state !== "settled" && onward(view),
      approvable && inTurn && button(_("Approve…"), () => approve(view), { kind: "primary", key: "a" }),
      approvable &&
        !inTurn &&
        h(
          "a.button",
          { href: link(`review/${view.first_unsettled}`) },
          _("Approve chapter {first_unsettled} first", { first_unsettled: view.first_unsettled }),
        ),
    ),
  );
}

/** A chapter that settlement turned back would only be turned back again. */
const onward = (view) =>
  view.state === "failed" && view.next.startsWith("inkgate review")
    ? button(_("Check again"), () => act(view, "review"), { kind: "primary" })
    : goOn(view, view.chapter);

export const breaks = ({ impact: found, impacts: count }) =>
  part(
    ngettext(
      "This version breaks {count} passage in later chapters",
      "This version breaks {count} passages in later chapters",
      count,
    ),
    found.map((each, place) => impact(each, `preview-${place}`)),
  );

const part = (title, rows) => rows.length > 0 && h("section", h("h3.label", title), rows);

/** First what it would do, by a dry run; then the approval, of those very hashes. */
async function approve(view) {
  const { chapter } = view;
  const approval = { snapshot: view.snapshot, ...approvalOf(view) };
  const effect = await post(`review/${chapter}/preview`, approval);
  const named = (items, ids) => items.filter(({ id }) => ids.includes(id)).map(said);
  const warn = (shown, words) => shown > 0 && h("p.warning", words);
  const settled = () => {
    forget(view);
    toast(_("Chapter {chapter} is settled.", { chapter }));
    go(link(chapter < view.last && !view.reopened ? `review/${chapter + 1}` : "inbox"));
  };
  const replaced = Object.entries(effect.replaces).map(([, old]) => inBook("p.quiet", old));
  ask(_("Approve chapter {chapter}", { chapter }), {
    memory: `approve.${view.identity}`,
    version: view.hash,
    intro: h(
      ".effect",
      h(
        "p",
        ngettext(
          "The text goes into the manuscript, and {count} state change becomes fact.",
          "The text goes into the manuscript, and {count} state changes become fact.",
          effect.delta.items.length,
        ),
      ),
      warn(
        Number(Boolean(unsavedEdit(view))),
        _("You have an unsaved edit of the text. It is no part of this approval."),
      ),
      warn(notesOf(view).length, _("You have notes that were not sent for revision.")),
      warn(
        orphans(view).length,
        _("Some of your skips and edits were of changes that are no longer proposed. Look at the state changes again."),
      ),
      part(
        _("Needs a look"),
        effect.needs_a_look.flatMap((look) => named(itemsOf(effect), [look.id]).map((row) => [row, whyLook(look)])),
      ),
      part(pgettext("approve", "Skipped"), named(itemsOf(view), approval.skip)),
      part(_("As you edited them"), named(itemsOf(effect), Object.keys(approval.edits))),
      part(
        _("These depend on what you skipped, and are left out too"),
        named(itemsOf(view), Object.values(effect.dangling).flat()),
      ),
      part(_("A name changes in these too"), named(itemsOf(effect), Object.values(effect.renamed).flat())),
      part(
        _("These stay out of canon until you decide each"),
        effect.unconfirmed.map((item) => [said(item), whyHeld(item)]),
      ),
      part(
        _("Later chapters will be checked again"),
        Object.values(effect.rechecks).map((line) => inBook("p", line)),
      ),
      breaks(effect),
      replaced.length > 0 &&
        h(
          "details",
          h(
            "summary",
            ngettext("{count} earlier fact ceases to hold", "{count} earlier facts cease to hold", replaced.length),
          ),
          replaced,
        ),
    ),
    fields: [reason({ type: "line" })],
    confirm: _("Approve and settle"),
    run: ({ why }) => send(`review/${chapter}/approve`, { ...approval, why }, settled),
  });
}
