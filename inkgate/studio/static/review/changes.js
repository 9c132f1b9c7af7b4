// What the chapter would change in the story: the few that need a look, and then the rest by domain.
// Nothing here is fact until the author approves it.

import { fill, h, joined } from "../dom.js";
import { fieldName } from "../field_names.js";
import { placeOf, quotation, said, theRest, whyHeld, whyLook } from "../facts.js";
import { fields, optionsOf } from "../forms.js";
import { _, commaList, ngettext, term, terms } from "../say.js";
import { redraw } from "../stage.js";
import { button, empty, segments, stop } from "../widgets.js";
import { approvalOf, forget, isQuoted, itemsOf, orphans, setChoice, choiceOn } from "./choices.js";

const choiceNames = () => ({
  apply: _("Apply"),
  skip: _("Skip"),
  edit: _("Edit"),
});

const DOMAINS = ["cards", "graph", "desire", "cost", "secret", "thread", "events"];

export function tally(view) {
  const { skip, edits } = approvalOf(view);
  const edited = Object.keys(edits).length;
  return joined([
    ngettext("{count} state change", "{count} state changes", view.delta.items.length),
    skip.length && _("{count} skipped", { count: skip.length }),
    edited && _("{edited} edited", { edited }),
  ]);
}

export function changes(view) {
  if (!view.delta) return empty(_("State changes are read from the text at the strict check."));
  const settled = view.state === "settled";
  const group = (title, rows) => rows.length > 0 && h("section", h("h2.rule", title, h("small", rows.length)), rows);
  const items = new Map(itemsOf(view).map((item) => [item.id, item]));
  const first = view.needs_a_look.map((look) => change(view, items.get(look.id), settled, look));
  for (const { id } of view.needs_a_look) items.delete(id);
  const within = (domain) =>
    group(
      term("domain", domain),
      [...items.values()]
        .filter((item) => (view.domains[item.id] ?? "summary") === domain)
        .map((item) => change(view, item, settled)),
    );
  const rest = [...items.values()].filter(({ kind }) => kind !== "summary");
  const decided = rest.some((item) => choiceOn(view, item).does !== "apply");
  const groups = [
    group(_("Needs a look"), first),
    within("summary"),
    theRest("other-changes", rest.length, DOMAINS.map(within), decided),
  ];
  return h(
    ".column.broad",
    !settled &&
      group(
        _("Your decisions on changes that are no longer proposed"),
        orphans(view).map(([key, choice]) => orphan(view, key, choice)),
      ),
    groups.some(Boolean) ? groups : empty(_("This chapter changes nothing in the story’s state.")),
    group(
      _("Skipped"),
      view.skipped.map((item) => h("article.change.skip", h("div", said(item), whyHeld(item)))),
    ),
  );
}

function change(view, item, settled, look) {
  const grounds = item.span
    ? quotation(item.span.quote, placeOf(view.chapter, item.span.paragraph, item.span.quote))
    : !isQuoted(item) &&
      h("p.warning", _("Its quote is not in the text, so it stays unconfirmed. Choose Edit to vouch for it."));
  const form = h(".editing");
  const row = h(
    "article.change",
    stop(`change-${item.id}`),
    h("div", said(item), grounds, whyLook(look)),
    !settled && choices(),
    form,
  );
  function choices() {
    return segments(
      ["apply", "skip", "edit"],
      choiceOn(view, item).does,
      choiceNames(),
      (does) => {
        record({ does });
        draw();
        form.querySelector("input, textarea")?.focus();
      },
      ["y", "x", "e"],
    );
  }
  function record(choice) {
    setChoice(view, item, choice);
    const count = document.getElementById("tally");
    if (count) fill(count, tally(view));
  }
  function draw() {
    const { does, edits } = choiceOn(view, item);
    row.className = `change ${does}`;
    fill(form, does === "edit" && fields(editable(view, item), edits, (typed) => record({ edits: typed })).element);
  }
  if (!settled) draw();
  return row;
}

function editable(view, item) {
  const line = (name, more) => ({ name, value: item[name], half: true, ...more });
  const long = (name) => ({ name, value: item[name], type: "text" });
  const among = (name, group, values) => line(name, { options: optionsOf(terms(group), values) });
  switch (item.kind) {
    case "entity":
      return [
        line("name"),
        among("type", "type", ["character", "item", "place", "group", "other"]),
        line("aliases", { value: commaList(item.aliases), half: false }),
        long("description"),
      ];
    case "fact":
      return [
        item.aspect === "life" ? among("value", "life", ["alive", "dead"]) : line("value", { half: false }),
        line("subject"),
        line("key"),
        line("believer"),
        among("frame", "frame", ["present", "flashback", "dream", "speech"]),
      ];
    case "ledger":
      return [
        long("text"),
        line("name", { half: false }),
        among("status", "status", view.life_cycles[item.ledger].flat()),
        line("due", {
          type: "number",
          min: 0,
          label: item.ledger === "secret" ? _("Not before chapter") : _("Due by chapter"),
        }),
        ...(item.ledger === "cost" ? ["debtor", "creditor", "gain", "trigger"].map((name) => line(name)) : []),
        item.ledger === "secret" && line("reader_knows", { type: "check" }),
      ];
    case "knowledge":
      return [
        line("who"),
        among("stance", "stance", ["knows", "suspects", "believes", "unaware"]),
        line("secret"),
        line("source"),
        long("belief"),
      ];
    case "event":
      return [line("subject"), line("action"), long("object")];
    default:
      return [long("text")];
  }
}

function orphan(view, key, { item, does, edits }) {
  const discard = () => {
    forget(view, [key]);
    redraw();
  };
  const typed = does === "edit" ? Object.entries(edits).map(([name, value]) => `${fieldName(name)}: ${value}`) : [];
  return h(
    "article.change",
    h("div", said(item), h("p.warning", joined([choiceNames()[does], ...typed]))),
    h(".actions.small", button(_("Discard"), discard)),
  );
}
