// Story state in an author's words, and the sentences that it rests on.

import { h, joined } from "./dom.js";
import { inBook, t } from "./say.js";
import { link } from "./stage.js";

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

export const dueOf = ({ key, due }) => due > 0 && t(key === "secret" ? "notBefore" : "dueBy", due);

export function termsOf(row) {
  return [
    row.debtor && row.creditor && t("owes", row.debtor, row.creditor),
    row.gain && t("inReturn", row.gain),
    row.trigger && t("triggered", row.trigger),
  ];
}

function partsOf(row) {
  const { kind, key, value } = row;
  switch (kind) {
    case "entity":
      return [t(`type.${key}`), value, row.aliases?.length > 0 && t("alsoCalled", row.aliases.join(t("comma")))];
    case "ledger":
      return [
        t(`status.${value}`),
        row.latest ?? row.text,
        ...termsOf(row),
        dueOf(row),
        row.reader_knows && t("readerKnows"),
      ];
    case "knowledge":
      return [
        t(`stance.${value}`),
        key,
        row.belief && t("thinks", row.belief),
        row.source && t("learnedFrom", row.source),
      ];
    case "event":
      return [null, [key, value].filter(Boolean).join(" ")];
    case "life":
      return [null, value ? t(`life.${value}`) : t("noLonger")];
    case "time":
      return [t("aspect.time"), [key, /^\d+$/.test(value) ? t("day", value) : value].filter(Boolean).join(" · ")];
    case "trait":
    case "status":
      return [key, value || t("noLonger")];
    case "kin":
    case "relation":
      return [t("towards", row.subject), value || t("noLonger")];
    default:
      return [[t(`aspect.${kind}`), key].filter(Boolean).join(" · "), value || t("noLonger")];
  }
}

export function statement(row, { about } = {}) {
  const [label, words, ...notes] = partsOf(row);
  notes.push(
    row.believer && t("accordingTo", row.believer),
    row.frame && row.frame !== "present" && t(`frame.${row.frame}`),
  );
  // A tie says what the other person is to its subject, so the other comes first.
  const first = ["kin", "relation"].includes(row.kind) ? row.key : row.subject;
  const subject = first !== about && row.kind !== "time" && inBook("b", first);
  return [
    h("p.statement", joined([subject, label && h("span.label", label), words && inBook("span", words)], " ")),
    notes.some(Boolean) && h("p.quiet", joined(notes)),
  ];
}

/** A state change, or a summary. */
export const said = (item) =>
  item.kind === "summary"
    ? h(
        "p.statement",
        item.name !== "summary" && h("span.label", t(`summary.${item.name}`)),
        " ",
        inBook("span", item.text),
      )
    : statement(rowOf(item));

export const placeOf = (chapter, paragraph) =>
  h(
    "a.place",
    { href: link(`review/${chapter}`, { p: paragraph }) },
    paragraph ? t("place", chapter, paragraph) : t("chapter", chapter),
  );

export const quotation = (quote, ...source) =>
  h("blockquote", inBook("span", quote), source.some(Boolean) && h("cite", source));

/** An earlier sentence or, with no paragraph, something that the author set down. */
export const evidence = ({ chapter, paragraph, quote }) =>
  quotation(quote, paragraph ? placeOf(chapter, paragraph) : t("yourCanon"));

/** Why a change is kept out of canon: the contradiction that it is flagged for, or what it depends on. */
export const whyHeld = ({ flagged, follows }) => [
  flagged && [
    h("p.warning", inBook("span", flagged.issue), " ", t("flagged.held")),
    flagged.against && evidence(flagged.against),
  ],
  follows && h("p.quiet", t("along.depends", follows)),
];

export const groundsOf = (row) => (row.paragraph ? evidence(row) : h("p.quiet", t("yourCanon")));
