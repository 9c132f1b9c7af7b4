// Forms for a card and for a ledger entry. What the author saves becomes canon, as an edit of its file does.

import { post } from "../api.js";
import { ask, linesOf, numberOf, optionsOf } from "../forms.js";
import { _, commaList, pgettext, term, terms } from "../say.js";
import { go, link } from "../stage.js";
import { button, send } from "../widgets.js";

const SEPARATOR = /\s*[:：]\s*/;

function pairsOf(text) {
  const pair = (line) => {
    const [key] = line.split(SEPARATOR);
    const value = line.slice(key.length).replace(SEPARATOR, "");
    if (!key || !value) throw new Error(_("“{line}” needs two parts, with a colon between them.", { line }));
    return [key, value];
  };
  return Object.fromEntries(linesOf(text).map(pair));
}

// Each kind of field has its control, and how a value is `shown` in that and `read` back.
const pairs = (label, hint) => ({
  type: "text",
  label,
  hint,
  shown: (table) =>
    Object.entries(table)
      .map((pair) => pair.join(": "))
      .join("\n"),
  read: pairsOf,
});
const choice = (label, names) => ({ label, half: true, options: [["", "–"], ...optionsOf(names)] });
const notes = () => ({ type: "text", hint: _("The models see these too.") });

const cardFields = ({ type }) => ({
  type: { half: true, options: optionsOf(terms("type")) },
  life: choice(_("Alive or dead"), terms("life")),
  aliases: { shown: commaList, hint: _("Separate names with commas. Another card’s name merges the two cards.") },
  description: { type: "text" },
  place: { label: _("Where"), half: true },
  holder: type !== "character" && { label: _("Held by"), half: true },
  traits: pairs(_("Traits"), _("One on each line, such as “eyes: grey”.")),
  status: pairs(_("Present condition"), _("Such as “left arm: broken”.")),
  kin: pairs(_("Family"), _("Such as “Bram: brother”.")),
  relations: pairs(_("Other ties"), _("Such as “Idris: rival”.")),
  rules: pairs(_("Rules"), _("Such as “price: burns the hand”.")),
  notes: notes(),
});

const entryFields = (ledger, statuses) => ({
  text: { type: "text", label: ledger === "secret" ? _("The truth") : undefined },
  status: { half: true, options: optionsOf(terms("status"), statuses) },
  due: { type: "number", half: true, label: ledger === "secret" ? _("Not before chapter") : undefined, read: numberOf },
  weight: { ...choice(_("Weight"), { major: pgettext("weight", "Major"), minor: pgettext("weight", "Minor") }), read: (value) => value || null },
  debtor: { half: true },
  creditor: { half: true },
  gain: {},
  trigger: {},
  reader_knows: { type: "check" },
  notes: notes(),
});

const holdsFrom = () => ({
  name: "holds_from",
  type: "number",
  label: _("Holds from chapter"),
  hint: _("Leave it empty for the next chapter."),
});

/** With no name, it is a new one. */
async function edit(kind, name, title) {
  const sheet = await post("story/sheet/open", { kind, name });
  const kinds = kind === "entity" ? cardFields(sheet.fields) : entryFields(kind, sheet.statuses);
  const own = Object.keys(kinds).filter((field) => kinds[field] && field in sheet.fields);
  const value = (field) => (kinds[field].shown ?? ((same) => same))(sheet.fields[field]);
  ask(title, {
    memory: `sheet.${kind}.${name}`,
    confirm: _("Save"),
    fields: [
      !name && { name: "name", required: true },
      ...own.map((field) => ({ ...kinds[field], name: field, value: value(field) })),
      holdsFrom(),
    ],
    async run(values, changes) {
      const read = (field) => [field, kinds[field].read ? kinds[field].read(changes[field]) : changes[field]];
      const changed = Object.fromEntries(own.filter((field) => field in changes).map(read));
      const page = { kind, name: name || values.name };
      await send("story/sheet", { ...page, changed, seen: sheet.seen, holds_from: numberOf(values.holds_from) });
      if (!name && kind === "entity") go(link("cards", { name: page.name }));
    },
  });
}

async function setStance(secret) {
  const sheet = await post("story/sheet/open", { kind: "secret", name: secret });
  ask(_("Who knows “{secret}”", { secret }), {
    memory: `stance.${secret}`,
    confirm: _("Save"),
    fields: [
      { name: "who", required: true, half: true },
      { name: "stance", half: true, value: "knows", options: optionsOf(terms("stance")) },
      { name: "belief" },
      holdsFrom(),
    ],
    run: ({ who, stance, belief, holds_from }) =>
      send("story/sheet", {
        kind: "secret",
        name: secret,
        changed: { who: { ...sheet.fields.who, [who.trim()]: belief ? `${stance}: ${belief}` : stance } },
        seen: sheet.seen,
        holds_from: numberOf(holds_from),
      }),
  });
}

export const editButton = (kind, name) => button(pgettext("tab", "Edit"), () => edit(kind, name, name));
export const stanceButton = (secret) => button(_("Say who knows"), () => setStance(secret));

export function newButton(kind) {
  const title = kind === "entity" ? _("New card") : _("New: {ledger}", { ledger: term("ledger", kind) });
  return button(title, () => edit(kind, "", title));
}
