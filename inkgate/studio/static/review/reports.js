// The two reviews side by side. Neither saw the other, and they are never averaged.

import { h } from "../dom.js";
import { _, inBook, labelName, ngettext } from "../say.js";
import { link } from "../stage.js";
import { button, empty } from "../widgets.js";
import { act } from "./actions.js";
import { finding, verdict } from "./findings.js";
import { workings } from "./workings.js";

export function reports(view) {
  if (view.state === "settled")
    return [empty(_("This chapter is settled, so no finding waits for you.")), contract(view), workings(view)];
  const card = (found, remark) => finding(view, found, { quoted: true, remark });
  const first = view.findings.filter((found) => found.stage !== "S5");
  const second = view.findings.filter((found) => found.stage === "S5");
  const twinOf = (found) =>
    first.find(({ id }) => view.matches.some((pair) => pair.includes(id) && pair.includes(found.id)));
  const unpaired = new Set(first);
  const rows = second.map((found) => {
    const twin = twinOf(found);
    if (unpaired.delete(twin)) return [card(twin, _("Both raised this.")), card(found)];
    return [
      h(
        ".absent",
        h("p.quiet", twin ? _("Both raised this.") : _("Not raised here.")),
        found.ruling && verdict(view, found.ruling),
      ),
      card(found),
    ];
  });
  for (const found of unpaired)
    rows.push([
      card(found),
      h(".absent", h("p.quiet", view.reviewed ? _("Not raised here.") : _("Has not read this text yet."))),
    ]);
  const head = (stage, count, done) =>
    h(
      "header",
      h("h2", stage === "S4" ? _("Strict check") : _("Independent review")),
      h("p.quiet", done ? ngettext("{count} finding", "{count} findings", count) : _("Has not read this text yet.")),
    );
  return [
    h(
      ".reports",
      h(".pair", head("S4", first.length, first.length || view.delta), head("S5", second.length, view.reviewed)),
      rows.map((sides) =>
        h(
          ".pair",
          sides.map((side, place) =>
            h("div", { "data-side": place ? _("Independent review") : _("Strict check") }, side),
          ),
        ),
      ),
    ),
    contract(view),
    workings(view),
  ];
}

export function contract(view) {
  const row = ([label, line]) => [h("dt", labelName(label)), inBook("dd", line)];
  return (
    view.contract &&
    h(
      "details.column.unfold",
      { id: "contract" },
      h("summary", _("The contract")),
      h("dl.parts", Object.entries(view.contract).map(row)),
      h("p", h("a", { href: link("plan", { chapter: view.chapter }) }, _("Its place in the plan"))),
      view.contract_fields &&
        h(
          "p",
          button(_("Edit the contract"), () => act(view, "contract")),
        ),
    )
  );
}
