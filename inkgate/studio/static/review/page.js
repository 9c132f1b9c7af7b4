// A chapter: its text and findings, its versions, its two reports, its state changes, and the author's last word.

import { get } from "../api.js";
import { loadComments } from "../comments.js";
import { h, joined } from "../dom.js";
import { gates, standing, tasksOf } from "../progress.js";
import { _, bareTitle, figure, inBook, nameOf, pgettext } from "../say.js";
import { loadSharing, sharing } from "../sharing.js";
import { link, sameSight } from "../stage.js";
import { empty, heading, tabs } from "../widgets.js";
import { changes } from "./changes.js";
import { decisionBar } from "./decisions.js";
import { editor, unsavedEdit } from "./editor.js";
import { liveDraft, mayBeDrafting } from "./live.js";
import { notices } from "./notices.js";
import { contract, reports } from "./reports.js";
import { text } from "./text.js";
import { earlierVersions, versions } from "./versions.js";
import { workings } from "./workings.js";

const tabNames = () => ({
  text: _("Text"),
  versions: _("Versions"),
  reports: _("Reports"),
  changes: _("State changes"),
  editor: pgettext("tab", "Edit"),
});

const VIEWS = { text, versions, reports, changes, editor };

export async function load({ parts: [chapter] }) {
  const asked = [get(`review/${chapter}`), loadComments(chapter, "text"), loadSharing(chapter)];
  const [view, said, readers] = await Promise.all(asked);
  return { ...view, said, readers };
}

// A text that is being checked, or has yet to be, waits for no decision.
const isChecked = ({ state, hash }) => state !== "running" && state !== "stale" && Boolean(hash);
export const holds = (shown, latest) => isChecked(shown) && (latest.state === "running" || !sameSight(shown, latest));

export function draw(view, { parts: [, named], params }) {
  const { chapter, state } = view;
  const tab = Object.hasOwn(VIEWS, named) ? named : "text";
  const counts = {
    versions: earlierVersions(view).length,
    reports: view.findings.length,
    changes: view.delta?.items.length,
  };
  const label = (name) => [
    tabNames()[name],
    name === "editor" && unsavedEdit(view) && h("i.dot", { title: _("Not saved yet, and kept in this browser.") }),
  ];
  const entries = Object.keys(VIEWS).map((name) => ({
    href: link(`review/${chapter}/${name}`),
    label: label(name),
    count: counts[name],
    current: name === tab,
  }));
  const title = bareTitle(view.title);
  const about = [
    view.hash &&
      (view.rule === "words"
        ? _("{count} words", { count: figure(view.length) })
        : _("{count} characters", { count: figure(view.length) })),
    state === "settled" && !view.edited ? _("Settled") : standing(view),
  ];
  return h(
    ".review",
    heading(
      [turn(view, -1), h("span", title ? nameOf(chapter) : "❦"), turn(view, 1)],
      title ? inBook("h1", title) : h("h1", nameOf(chapter)),
      h(".standing", state !== "settled" && gates(view), h("span", joined(about))),
      sharing(chapter, view.readers),
    ),
    view.hash ? [tabs(entries), notices(view), VIEWS[tab](view, params), decisionBar(view, tab)] : unwritten(view),
  );
}

function turn({ chapter, last }, by) {
  const to = chapter + by;
  const attributes = {
    href: link(`review/${to}`),
    "data-key": by < 0 ? "[" : "]",
    "aria-label": nameOf(to),
    title: nameOf(to),
  };
  return to >= 1 && to <= last ? h("a.turn", attributes, by < 0 ? "‹" : "›") : h("span.turn");
}

function unwritten(view) {
  if (view.waiting_for === "selection")
    return empty(h("a.button.primary", { href: link(`choose/${view.chapter}`) }, _("Choose")));
  return [
    mayBeDrafting(view) && liveDraft(view),
    empty(view.contract && inBook("p", view.contract.objective), tasksOf(view)),
    contract(view),
    workings(view),
    decisionBar(view),
  ];
}
