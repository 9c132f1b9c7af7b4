// Story state in an author's words, and the sentences that it rests on.

import { h, joined } from "./dom.js";
import { withoutEmphasis } from "./review/marks.js";
import { _, commaList, inBook, ngettext, term } from "./say.js";
import { link } from "./stage.js";

/** As in schemas/delta.py. */
const NOBODY_NAMED = "?";

/** A state change, in the shape that the index gives what already holds. */
function rowOf(item) {
  const [kind, subject, key, value] = {
    entity: ["entity", item.name, item.type, item.description],
    fact: [item.aspect, item.subject, item.key, item.value],
    ledger: ["ledger", item.name, item.ledger, item.status],
    knowledge: ["knowledge", item.who, item.secret, item.stance],
    event: ["event", item.subject, item.action, item.object],
  }[item.kind];
  return { ...item, kind, subject, key, value };
}

export const dueOf = ({ key, due }) =>
  due > 0 &&
  (key === "secret" ? _("not to come out before chapter {due}", { due }) : _("due by chapter {due}", { due }));

export function termsOf(row) {
  return [
    row.debtor && row.creditor && _("{debtor} owes {creditor}", { debtor: row.debtor, creditor: row.creditor }),
    row.gain && _("for {gain}", { gain: row.gain }),
    row.trigger && _("falls due: {trigger}", { trigger: row.trigger }),
  ];
}

function partsOf(row) {
  const { kind, key, value } = row;
  switch (kind) {
    case "entity":
      return [
        term("type", key),
        value,
        row.aliases?.length > 0 && _("also called {aliases}", { aliases: commaList(row.aliases) }),
      ];
    case "ledger":
      return [
        term("status", value),
        row.latest ?? row.text,
        ...termsOf(row),
        dueOf(row),
        row.reader_knows && _("the reader knows"),
      ];
    case "knowledge":
      return [
        term("stance", value),
        key,
        row.belief && _("thinks: {belief}", { belief: row.belief }),
        row.source && _("from {source}", { source: row.source }),
      ];
    case "event":
      return [null, [key, value].filter(Boolean).join(" ")];
    case "life":
      return [null, value ? term("life", value) : _("no longer")];
    case "time":
      return [
        term("aspect", "time"),
        [key, /^\d+$/.test(value) ? _("day {day}", { day: value }) : value].filter(Boolean).join(" · "),
      ];
    case "trait":
    case "status":
      return [key, value || _("no longer")];
    case "kin":
    case "relation":
      return [_("to {subject}", { subject: row.subject }), value || _("no longer")];
    default:
      return [[term("aspect", kind), key].filter(Boolean).join(" · "), value || _("no longer")];
  }
}

export function statement(row, { about } = {}) {
  const [label, words, ...notes] = partsOf(row);
  notes.push(
    row.believer === NOBODY_NAMED
      ? _("only hearsay")
      : row.believer && _("only according to {believer}", { believer: row.believer }),
    row.frame && row.frame !== "present" && term("frame", row.frame),
  );
  // A tie says what the other person is to its subject, so the other comes first.
  const first = ["kin", "relation"].includes(row.kind) ? row.key : row.subject;
  const subject = first !== about && row.kind !== "time" && inBook("b", first);
  return [
    h("p.statement", joined([subject, label && h("span.label", label), words && inBook("span", words)], " ")),
    notes.some(Boolean) && h("p.quiet", joined(notes)),
  ];
}

/** A fact that is on record only as the archivist's line, such as "Bram · trait(eyes): grey". */
export const plainLine = (line) =>
  line.replace(/ · trait\((.+?)\): /, " · $1: ").replace(/^story · time/, "story time").replace(/([a-z])\(/, "$1 (");

/** A state change, or a summary. */
export const said = (item) =>
  item.kind === "summary"
    ? h(
        "p.statement",
        item.name !== "summary" && h("span.label", term("summary", item.name)),
        " ",
        inBook("span", item.text),
      )
    : statement(rowOf(item));

/** Some of its `words` go with the link, to find the paragraph by if an edit has moved it. */
export const placeOf = (chapter, paragraph, words) =>
  h(
    "a.place",
    { href: link(`review/${chapter}`, { p: paragraph, words: words && Array.from(words).slice(0, 80).join("") }) },
    paragraph ? _("Ch. {chapter}, ¶ {paragraph}", { chapter, paragraph }) : _("Chapter {number}", { number: chapter }),
  );

/** A model may cite a paragraph or a fact by its label, such as "1.p12" or "2.l1". */
export const withPlaces = (words) =>
  words.replace(/\b(\d+)\.([a-z])(\d+)\b/g, (label, chapter, kind, paragraph) =>
    kind === "p" ? _("Ch. {chapter}, ¶ {paragraph}", { chapter, paragraph }) : _("Chapter {number}", { number: chapter }),
  );

export const quotation = (quote, ...source) =>
  h("blockquote", inBook("span", withoutEmphasis(quote)), source.some(Boolean) && h("cite", source));

/** An earlier sentence or, with no paragraph, something that the author set down. */
export const evidence = ({ chapter, paragraph, quote, removed }) =>
  quotation(quote, removed ? _("The removed chapter") : paragraph ? placeOf(chapter, paragraph, quote) : _("set down by you"));

/** Why a change is kept out of canon: the contradiction that it is flagged for, or what it depends on. */
export const whyHeld = ({ flagged, follows }) => [
  flagged && [
    h("p.warning", inBook("span", withPlaces(flagged.issue)), " ", _("It changes nothing until you decide.")),
    flagged.against && evidence(flagged.against),
  ],
  follows && h("p.quiet", _("It depends on another change that is not canon.")),
];

/** Why a change is among the few that need a look, and what it would replace. */
export const whyLook = (look) =>
  look && h("p.quiet", joined([term("look", look.why), look.replaces && _("was: {old}", { old: plainLine(look.replaces) })]));

/** The changes that need no look, one step away. */
export const theRest = (id, count, rows, open = false) =>
  count > 0 &&
  h("details.unfold", { id, open }, h("summary", ngettext("{count} more change", "{count} more changes", count)), rows);

export const groundsOf = (row) => (row.paragraph ? evidence(row) : h("p.quiet", _("set down by you")));

export const isWaived = ({ status }) => ["accepted_risk", "rejected"].includes(status);

/** The class of a finding, and of the mark on its words. */
export const toneOf = (found) =>
  isWaived(found) ? "waived" : ["BLOCKER", "MAJOR"].includes(found.severity) ? "blocking" : "slight";
