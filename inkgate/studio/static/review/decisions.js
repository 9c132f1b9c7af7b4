// The bar at the foot of a chapter, and the decisions that are taken from it.

import { post } from "../api.js";
import { h } from "../dom.js";
import { said, whyHeld } from "../facts.js";
import { ask, optionsOf, reason } from "../forms.js";
import { impact } from "../impacts.js";
import { recall } from "../kept.js";
import { goOn, needsDecision, standing } from "../progress.js";
import { inBook, nameOf, t } from "../say.js";
import { go, link } from "../stage.js";
import { button, modal, send, toast } from "../widgets.js";
import { tally } from "./changes.js";
import { inWords, keepNotes, notesOf } from "./notes.js";
import { approvalOf, forget, itemsOf, orphans } from "./verdicts.js";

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
  let note = state === "settled" ? t("note.how") : standing(view);
  if (undecided.length && needsDecision(view)) {
    const href = link(`review/${chapter}/text`, { p: undecided[0].span?.paragraph });
    note = h("a", { href }, t("review.undecided", undecided.length));
  }
  if (approvable) note = h("a", { id: "tally", href: link(`review/${chapter}/changes`) }, tally(view));
  return h(
    "footer.bar",
    { class: state === "settled" && !notes && "resting" },
    h("span.quiet", note),
    h(
      ".actions",
      button(t("more"), () => more(view), { kind: "bare", key: "m" }),
      notes > 0 && button(t("note.send", notes), () => revise(view), { key: "r" }),
      state !== "settled" && goOn(view, chapter),
      approvable && inTurn && button(t("approve"), () => approve(view), { kind: "primary", key: "a" }),
      approvable &&
        !inTurn &&
        h("a.button", { href: link(`review/${view.first_unsettled}`) }, t("review.firstApprove", view.first_unsettled)),
    ),
  );
}

function revise(view) {
  const lines = inWords(view);
  ask(t("review.revision"), {
    memory: `revision.${view.chapter}`,
    intro: [
      h("p.quiet", t("reviewing.revision")),
      lines.length > 0 &&
        inBook(
          "ul.serif",
          lines.map((line) => h("li", line)),
        ),
    ],
    fields: [reason({ label: t("field.onTheWhole"), required: !lines.length })],
    run: ({ why }) =>
      decide(view, { kind: "revision", why: [...lines, why].join("\n").trim() }, () => keepNotes(view, [])),
  });
}

function more(view) {
  const { chapter, reopened } = view;
  const settled = view.state === "settled";
  const resting = needsDecision(view);
  const open = (kind) =>
    ask(t(`review.${kind}`), {
      memory: `${kind}.${chapter}`,
      intro: t(`reviewing.${kind}`),
      fields: [
        kind === "retry" && { name: "stage", value: "S0", options: optionsOf("retry", ["options", "S0"]) },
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
    reject: resting && !reopened,
  };
  const own = { revision: () => revise(view), impact: () => go(link("impact", { chapter })) };
  const item = (kind) => {
    const choose = () => {
      dialog.close();
      (own[kind] ?? open)(kind);
    };
    return button([h("b", t(`review.${kind}`)), h("span.quiet", t(`reviewing.${kind}`))], choose);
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
  const warn = (shown, word, ...values) => shown > 0 && h("p.warning", t(word, ...values));
  const settled = () => {
    forget(view);
    toast(t("approved", chapter));
    go(link(chapter < view.last && !view.reopened ? `review/${chapter + 1}` : "inbox"));
  };
  const replaced = Object.entries(effect.replaces).map(([, old]) => inBook("p.quiet", old));
  ask(t("approve.title", chapter), {
    memory: `approve.${chapter}`,
    intro: h(
      ".effect",
      h("p", t("approve.intro", effect.delta.items.length)),
      warn(Number(Boolean(recall(`text.${chapter}`))), "approve.unsavedText"),
      warn(notesOf(view).length, "approve.unsentNotes"),
      warn(orphans(view).length, "approve.orphans"),
      part(t("approve.skipped"), named(itemsOf(view), approval.skip)),
      part(t("approve.edited"), named(itemsOf(effect), Object.keys(approval.edits))),
      part(t("approve.dangling"), named(itemsOf(view), Object.values(effect.dangling).flat())),
      part(t("approve.renamed"), named(itemsOf(effect), Object.values(effect.renamed).flat())),
      part(
        t("approve.unconfirmed"),
        effect.unconfirmed.map((item) => [said(item), whyHeld(item)]),
      ),
      part(
        t("approve.rechecks"),
        Object.values(effect.rechecks).map((line) => inBook("p", line)),
      ),
      part(
        t("review.wouldBreak", effect.impacts),
        effect.impact.map((found, place) => impact(found, `preview-${place}`)),
      ),
      replaced.length > 0 && h("details", h("summary", t("approve.replaces", replaced.length)), replaced),
    ),
    fields: [reason({ type: "line" })],
    confirm: t("approve.confirm"),
    run: ({ why }) => send(`review/${chapter}/approve`, { ...approval, why }, settled),
  });
}
