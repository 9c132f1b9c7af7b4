// The map of the studio: its sections, the pages of each, and the page that does what a command does.

import { _, pgettext } from "./say.js";
import { onShelf } from "./addresses.js";

/**
 * A section opens on its first page, and `g` with its `key` goes there. Of a page, `module` draws it; `tab` names it
 * among the section's tabs, unless it is reached only by links; it `slides` if it shows the story as of a chapter;
 * and `does` lists the commands whose work it does.
 */
export const sections = () => (onShelf ? ofTheShelf() : ofABook());

const ofTheShelf = () => [
  { name: _("My books"), key: "b", pages: { shelf: { module: "pages/shelf" } } },
  { name: _("Import"), key: "i", pages: { import: { module: "transfer/import", does: ["import"] } } },
  { name: _("Models"), key: "m", pages: { models: ofABook().at(-1).pages.models } },
];

const ofABook = () => [
  {
    name: _("Inbox"),
    key: "i",
    pages: {
      inbox: {
        module: "pages/inbox",
        does: ["status", "work", "continue", "batch", "pause", "resume", "cancel", "approve", "sync"],
      },
      tasks: { module: "pages/tasks", does: ["submit"] },
      choose: { module: "pages/choose" },
      proposals: { module: "pages/proposals", does: ["confirm"] },
    },
  },
  {
    name: pgettext("section", "Chapters"),
    key: "c",
    pages: {
      chapters: { module: "pages/chapters", tab: _("Contents") },
      extra: { module: "story/extra" },
      check: { module: "material/check", tab: _("Hand one in"), does: ["check"] },
      import: { module: "transfer/import", tab: _("Import"), does: ["import"] },
      extract: { module: "material/extract", tab: pgettext("tab", "Extract"), does: ["extract"] },
      audit: { module: "material/audit", tab: _("Audit"), does: ["audit"] },
      rename: { module: "material/rename", tab: _("Rename"), does: ["rename", "undo"] },
      rearrange: { module: "material/rearrange", tab: _("Insert or remove"), does: ["insert", "remove"] },
      export: { module: "transfer/export", tab: _("Export"), does: ["export"] },
      review: { module: "review/page" },
    },
  },
  {
    name: _("Story"),
    key: "s",
    pages: {
      timeline: { module: "story/timeline", tab: _("Timeline"), slides: true, does: ["ledger"] },
      secrets: { module: "story/secrets", tab: _("Who knows"), slides: true, does: ["who-knows"] },
      graph: { module: "story/graph", tab: _("Relationships"), slides: true, does: ["graph"] },
      cards: { module: "story/cards", tab: pgettext("story", "Cards"), slides: true, does: ["state"] },
      ask: { module: "story/ask", tab: _("Ask"), slides: true, does: ["ask"] },
      search: { module: "story/search", tab: _("Search"), does: ["search"] },
      impact: { module: "story/impact", tab: _("Impact"), does: ["impact"] },
    },
  },
  {
    name: pgettext("section", "Plan"),
    key: "p",
    pages: {
      plan: { module: "pages/plan", tab: _("The plan"), does: ["idea", "planning"] },
      outline: { module: "material/outline", tab: pgettext("tab", "Outline"), does: ["outline"] },
      notes: { module: "material/notes", tab: pgettext("tab", "Notes"), does: ["notes", "withdraw"] },
      voice: { module: "material/voice", tab: pgettext("tab", "Voice"), does: ["voice"] },
      lessons: { module: "material/lessons", tab: _("Lessons"), does: ["lessons"] },
      study: { module: "material/study", tab: pgettext("tab", "Study"), does: ["study"] },
    },
  },
  {
    name: _("Readers"),
    key: "r",
    pages: {
      readers: { module: "pages/readers", tab: _("Guests"), does: ["invite", "share", "unshare", "votes"] },
    },
  },
  {
    name: _("Settings"),
    key: "u",
    pages: {
      setup: { module: "pages/setup", tab: _("Set-up"), does: ["setup"] },
      models: { module: "models/page", tab: _("Models"), does: ["models"] },
      spend: { module: "story/spend", tab: _("Spend"), does: ["cost"] },
      health: { module: "pages/health", tab: _("Check-up"), does: ["diagnose", "repair"] },
    },
  },
];

export const sectionOf = (name) => sections().find(({ pages }) => Object.hasOwn(pages, name));
export const pageNamed = (name) => sectionOf(name)?.pages[name];

const ON_A_CHAPTER = ["show", "comments", "review", "revision", "retry", "reject", "resolve", "restore", "approve", "select"];

/** Where an author with no terminal does what this command does: a path and its name, or nothing. */
export function placeFor(command) {
  const [, verb, subject] = command.split(" ");
  if (ON_A_CHAPTER.includes(verb) && /^\d+$/.test(subject))
    return { path: `review/${subject}`, name: _("Chapter {number}", { number: subject }) };
  for (const section of sections())
    for (const [path, { does, tab }] of Object.entries(section.pages))
      if (does?.includes(verb)) return { path, name: tab ?? section.name };
  return ON_A_CHAPTER.includes(verb) ? { path: "inbox", name: _("Inbox") } : null;
}
