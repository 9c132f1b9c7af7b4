// What was extracted from an imported book, a chapter at a time; and how any proposal is confirmed or dropped.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { evidence, placeOf, quotation, said } from "../facts.js";
import { ask, reason } from "../forms.js";
import { inBook, nameOf, t } from "../say.js";
import { link } from "../stage.js";
import { button, empty, heading, pager, send, stop } from "../widgets.js";

export const load = ({ params }) => get("extracted", params);

const decide = (rows, drop) =>
  send("confirm", { items: Object.fromEntries(rows.map((row) => [row.ref, row.seen])), drop });

const choices = (row) =>
  h(
    ".actions.small",
    button(t("confirm"), () => decide([row], false), { key: "y" }),
    button(t("drop"), () => decide([row], true), { key: "x" }),
  );

export function proposal(row) {
  const [source] = row.ref.split(".");
  const { span, claimed_quote: claimed } = row.item;
  const grounds = span
    ? quotation(span.quote, placeOf(source, span.paragraph))
    : h(
        "p.quiet",
        joined([
          source === "plan" ? t("fromPlan") : nameOf(source),
          row.item.kind === "summary" && t("domain.summary"),
          claimed && t("unfound", claimed),
        ]),
      );
  return h("article.change", stop(`proposal-${row.ref}`), h("div", said(row.item), grounds), choices(row));
}

export const together = (rows) =>
  rows.length > 1 &&
  h(
    ".actions",
    button(t("confirmThese", rows.length), () => decide(rows, false)),
  );

function voice(row) {
  const { manners, unverified, chapter_length: length } = row.item;
  const manner = (aspect, value) => h("p.statement", h("span.label", aspect), " ", inBook("span", value));
  const described = [
    manners.map((each) => [manner(t(`voice.${each.aspect}`), each.value), evidence(each.evidence)]),
    Object.entries(unverified).map(([aspect, value]) =>
      manner(`${t(`voice.${aspect}`)} (${t("finding.unverified")})`, value),
    ),
    manner(t("extracted.length"), `${length.min_cjk}–${length.max_cjk}`),
  ];
  return [
    h("h2.rule", t("extracted.style")),
    h("article.change", stop("proposal-style"), h(".effect", described), choices(row)),
  ];
}

export function draw(data) {
  const [style, rows] = [true, false].map((wanted) => data.rows.filter((row) => (row.ref === "style") === wanted));
  if (!data.total && !style.length)
    return empty(t("extracted.none"), h("a.button", { href: link("inbox") }, t("nav.inbox")));
  const all = () =>
    ask(t("extracted.all", data.total), {
      memory: "extracted",
      intro: t("extracted.allIntro"),
      fields: [reason()],
      run: ({ why }) => send("extracted", { seen: data.seen, why }),
    });
  return h(
    ".column.broad",
    heading(t("inbox.unconfirmed"), h("h1", t("extracted.title"))),
    style.map(voice),
    data.total > 0 && [
      h("h2.rule", nameOf(data.chapter)),
      h(".controls", button(t("extracted.all", data.total), all), pager(data)),
      rows.map(proposal),
      // To name a change is to vouch for it, so the doubtful ones are left for the author to look at.
      together(rows.filter(({ ref }) => !data.doubtful.includes(ref))),
      pager(data),
    ],
  );
}
