// What the author means to do with each state change: apply it, skip it or edit it.
//
// Ids are given afresh whenever a text is read again, so a choice is kept under what its change says.

import { keep, recall } from "../kept.js";

const SUMMARIES = ["summary", "arc", "volume"];

/** The summaries, as items like the others, and then the items. */
export function itemsOf({ delta }) {
  const summaries = SUMMARIES.filter((id) => delta?.[id]).map((id) => ({
    id,
    kind: "summary",
    name: id,
    text: delta[id],
    edited: true,
  }));
  return [...summaries, ...(delta?.items ?? [])];
}

function keyOf(view, item) {
  const said = ({ id, span, claimed_quote, ...rest }) => JSON.stringify(rest);
  const twins = itemsOf(view).filter((other) => other.kind === item.kind && said(other) === said(item));
  return `${twins.findIndex(({ id }) => id === item.id)}${said(item)}`;
}

const kept = (view) => recall(`verdicts.${view.identity}`, {});

export const choiceOn = (view, item) => kept(view)[keyOf(view, item)] ?? { does: "apply", edits: {} };

export function setChoice(view, item, change) {
  keep(`verdicts.${view.identity}`, {
    ...kept(view),
    [keyOf(view, item)]: { ...choiceOn(view, item), ...change, item },
  });
}

/** Verdicts on changes that the chapter no longer proposes. */
export function orphans(view) {
  const keys = new Set(itemsOf(view).map((item) => keyOf(view, item)));
  return Object.entries(kept(view)).filter(([key, { does }]) => !keys.has(key) && does !== "apply");
}

export function forget(view, keys) {
  const left = Object.entries(kept(view)).filter(([key]) => keys && !keys.includes(key));
  keep(`verdicts.${view.identity}`, left.length ? Object.fromEntries(left) : null);
}

export const isQuoted = (item) => Boolean(item.span || item.edited);

/** As an approval has them. To edit an unquoted change, even in nothing, is to vouch for it. */
export function approvalOf(view) {
  const approval = { skip: [], edits: {} };
  for (const item of itemsOf(view)) {
    const { does, edits } = choiceOn(view, item);
    if (does === "skip") approval.skip.push(item.id);
    if (does !== "edit" || (isQuoted(item) && !Object.keys(edits).length)) continue;
    const stored = (name, typed) =>
      ({ aliases: `${typed}`.replace(/\s*[,，、]\s*/g, "|"), due: typed || "0" })[name] ?? `${typed}`;
    approval.edits[item.id] = Object.fromEntries(
      Object.entries(edits).map(([name, typed]) => [name, stored(name, typed)]),
    );
  }
  return approval;
}
