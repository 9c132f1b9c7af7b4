// What was extracted from an imported book, a chapter at a time; and how any proposal is confirmed or dropped.

import { get, post } from "../api.js";
import { h, joined } from "../dom.js";
import { evidence, placeOf, quotation, said, whyHeld } from "../facts.js";
import { ask, reason } from "../forms.js";
import { inBook, nameOf, t } from "../say.js";
import { link } from "../stage.js";
import { button, empty, heading, pager, send, stop } from "../widgets.js";

export const load = ({ params }) => get("extracted", params);

/** If others would go with them, that is shown first. */
async function decide(rows, drop) {
  const verdict = { items: Object.fromEntries(rows.map((row) => [row.ref, row.seen])), drop };
  const { along, count, renamed } = await post("confirm/preview", verdict);
  if (!count && !renamed) return send("confirm", verdict);
  return ask(t(drop ? "drop" : "confirm"), {
    memory: "along",
    intro: h(
      ".effect",
      count > 0 && h("p", t(drop ? "along.dropped" : "along.confirmed", count)),
      along.map(({ item }) => h("section", said(item))),
      count > along.length && h("p.quiet", "…"),
      renamed > 0 && h("p", t("along.renamed", renamed)),
    ),
    run: () => send("confirm", verdict),
  });
}

const choices = (row) =>
  h(
    ".actions.small",
    button(t(row.item.flagged ? "flagged.true" : "confirm"), () => decide([row], false), { key: "y" }),
    button(t(row.item.flagged ? "flagged.slip" : "drop"), () => decide([row], true), { key: "x" }),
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
  const shown = h("div", said(row.item), grounds, whyHeld(row.item));
  return h("article.change", stop(`proposal-${row.ref}`), shown, choices(row));
}

/** To name a change is to vouch for it, so a contradiction is left for the author to look at. */
export function together(listed) {
  const rows = listed.filter(({ item }) => !item.flagged && !item.follows);
  return (
    rows.length > 1 &&
    h(
      ".actions",
      button(t("confirmThese", rows.length), () => decide(rows, false)),
    )
  );
}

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
      together(rows.filter(({ ref }) => !data.doubtful.includes(ref))),
      pager(data),
    ],
  );
}
