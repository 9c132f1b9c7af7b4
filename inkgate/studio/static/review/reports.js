// The two reviews side by side. Neither saw the other, and they are never averaged.

import { h } from "../dom.js";
import { inBook, t } from "../say.js";
import { empty } from "../widgets.js";
import { finding, verdict } from "./findings.js";

export function reports(view) {
  if (view.state === "settled") return [empty(t("reports.settled")), contract(view)];
  const card = (found, remark) => finding(view, found, { quoted: true, remark });
  const first = view.findings.filter((found) => found.stage !== "S5");
  const second = view.findings.filter((found) => found.stage === "S5");
  const twinOf = (found) =>
    first.find(({ id }) => view.matches.some((pair) => pair.includes(id) && pair.includes(found.id)));
  const unpaired = new Set(first);
  const rows = second.map((found) => {
    const twin = twinOf(found);
    if (unpaired.delete(twin)) return [card(twin, t("reports.both")), card(found)];
    return [
      h(
        ".absent",
        h("p.quiet", t(twin ? "reports.both" : "reports.notRaised")),
        found.ruling && verdict(view, found.ruling),
      ),
      card(found),
    ];
  });
  for (const found of unpaired)
    rows.push([card(found), h(".absent", h("p.quiet", t(view.reviewed ? "reports.notRaised" : "reports.notYet")))]);
  const head = (stage, count, done) =>
    h("header", h("h2", t(`reports.${stage}`)), h("p.quiet", done ? t("reports.count", count) : t("reports.notYet")));
  return [
    h(
      ".reports",
      h(".pair", head("S4", first.length, first.length || view.delta), head("S5", second.length, view.reviewed)),
      rows.map((sides) =>
        h(
          ".pair",
          sides.map((side, place) => h("div", { "data-side": t(place ? "reports.S5" : "reports.S4") }, side)),
        ),
      ),
    ),
    contract(view),
  ];
}

function contract({ contract: lines }) {
  const row = ([label, line]) => [
    h("dt", label.replace(/^[a-z]+/, (name) => t(`contract.${name}`)).replace("-", " ")),
    inBook("dd", line),
  ];
  return (
    lines &&
    h(
      "details.column.unfold",
      { id: "contract" },
      h("summary", t("choose.contract")),
      h("dl.parts", Object.entries(lines).map(row)),
    )
  );
}
