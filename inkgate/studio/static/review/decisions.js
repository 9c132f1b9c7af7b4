// The bar at the foot of a chapter, and the decisions that are taken from it.

import { post } from "../api.js";
import { h } from "../dom.js";
import { said, whyHeld, whyLook } from "../facts.js";
import { ask, optionsOf, reason } from "../forms.js";
import { impact } from "../impacts.js";
import { recall } from "../kept.js";
import { goOn, needsDecision, standing } from "../progress.js";
import { _, inBook, nameOf, ngettext, pgettext } from "../say.js";
import { go, link } from "../stage.js";
import { button, modal, send, toast } from "../widgets.js";
import { tally } from "./changes.js";
import { inWords, keepNotes, notesOf } from "./notes.js";
import { approvalOf, forget, itemsOf, orphans } from "./choices.js";

const actionNames = () => ({
  revision: _("Ask for a revision"),
  review: _("Check again"),
  retry: _("Write it afresh"),
  impact: _("What a rewrite would break"),
  restore: _("Bring back the last version"),
  defer: _("Defer"),
  reject: _("Reject the chapter"),
});
const actionHints = () => ({
  revision: _("The editor revises from your notes, and the result is checked."),
  review: _("Against the contract, set-up and canon as they are now."),
  retry: _("A new draft. This one is kept."),
  impact: _("The later sentences that rely on this chapter."),
  restore: _("Gives up a rewrite. Both versions are kept."),
  defer: _("It waits, and spends nothing."),
  reject: _("It is set aside, and the planner is told why."),
});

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
  let note = state === "settled" ? _("Select some words, or a paragraph’s number, to leave a note.") : standing(view);
  if (undecided.length && needsDecision(view)) {
    const href = link(`review/${chapter}/text`, { p: undecided[0].span?.paragraph });
    note = h(
      "a",
      { href },
      ngettext("{count} finding needs your decision", "{count} findings need your decision", undecided.length),
    );
  }
  if (approvable) note = h("a", { id: "tally", href: link(`review/${chapter}/changes`) }, tally(view));
  return h(
    "footer.bar",
    { class: state === "settled" && !notes && "resting" },
    h("span.quiet", note),
    h(
      ".actions",
      button(_("More…"), () => more(view), { kind: "bare", key: "m" }),
      notes > 0 &&
        button(ngettext("Revise from {count} note", "Revise from {count} notes", notes), () => revise(view), {
          key: "r",
        }),
      state !== "settled" && goOn(view, chapter),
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

function revise(view) {
  const lines = inWords(view);
  ask(_("Ask for a revision"), {
    memory: `revision.${view.chapter}`,
    intro: [
      h("p.quiet", _("The editor revises from your notes, and the result is checked.")),
      lines.length > 0 &&
        inBook(
          "ul.serif",
          lines.map((line) => h("li", line)),
        ),
    ],
    fields: [reason({ label: _("On the chapter as a whole"), required: !lines.length })],
    run: ({ why }) =>
      decide(view, { kind: "revision", why: [...lines, why].join("\n").trim() }, () => keepNotes(view, [])),
  });
}

function more(view) {
  const { chapter, reopened } = view;
  const settled = view.state === "settled";
  const resting = needsDecision(view);
  const open = (kind) =>
    ask(actionNames()[kind], {
      memory: `${kind}.${chapter}`,
      intro: actionHints()[kind],
      fields: [
        kind === "retry" && {
          name: "stage",
          value: "S0",
          options: optionsOf({ options: _("New directions"), S0: _("The same contract") }),
        },
        reason(),
      ],
      run: (values) => decide(view, { kind, ...values }, () => kind === "reject" && go(link("inbox"))),
    });
  const offered = {
    revision: settled || resting,
    review: true,
    retry: true,
    impact: settled || reopened,
    restore: reopened || view.replaced,
    defer: resting && !view.deferred,
    reject: resting && !reopened && !view.offered,
  };
  const own = { revision: () => revise(view), impact: () => go(link("impact", { chapter })) };
  const item = (kind) => {
    const choose = () => {
      dialog.close();
      (own[kind] ?? open)(kind);
    };
    return button([h("b", actionNames()[kind]), h("span.quiet", actionHints()[kind])], choose);
  };
  const dialog = modal(
    nameOf(chapter),
    h(
      ".menu",
      Object.keys(offered)
        .filter((kind) => offered[kind])
        .map(item),
    ),
  );
}

/** First what it would do, by a dry run; then the approval, of those very hashes. */
async function approve(view) {
  const { chapter } = view;
  const approval = { snapshot: view.snapshot, ...approvalOf(view) };
  const effect = await post(`review/${chapter}/preview`, approval);
  const named = (items, ids) => items.filter(({ id }) => ids.includes(id)).map(said);
  const part = (title, rows) => rows.length > 0 && h("section", h("h3.label", title), rows);
  const warn = (shown, words) => shown > 0 && h("p.warning", words);
  const settled = () => {
    forget(view);
    toast(_("Chapter {chapter} is settled.", { chapter }));
    go(link(chapter < view.last && !view.reopened ? `review/${chapter + 1}` : "inbox"));
  };
  const replaced = Object.entries(effect.replaces).map(([, old]) => inBook("p.quiet", old));
  ask(_("Approve chapter {chapter}", { chapter }), {
    memory: `approve.${chapter}`,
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
        Number(Boolean(recall(`text.${chapter}`))),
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
      part(
        ngettext(
          "This version breaks {count} passage in later chapters",
          "This version breaks {count} passages in later chapters",
          effect.impacts,
        ),
        effect.impact.map((found, place) => impact(found, `preview-${place}`)),
      ),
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
