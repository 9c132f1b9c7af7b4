// The two reviews side by side. Neither saw the other, and they are never averaged.

import { h } from "../dom.js";
import { _, inBook, labelName, ngettext, pick } from "../say.js";
import { empty } from "../widgets.js";
import { finding, verdict } from "./findings.js";

export function reports(view) {
  if (view.state === "settled")
    return [
      empty(_("This chapter is settled. Its reports are kept in the book’s reviews folder.")),
      contract(view),
      context(view),
    ];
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
    context(view),
  ];
}

function context({ context: told }) {
  const row = (name, lines) => lines.length > 0 && [h("dt", name), h("dd", lines.map((line) => inBook("p", line)))];
  return (
    told?.window &&
    h(
      "details.column.unfold",
      { id: "context" },
      h("summary", _("What the models read")),
      h("p", pick(told.window)),
      h("dl.parts", row(_("Earlier summaries"), told.summaries), row(_("Left out"), told.left_out)),
    )
  );
}

function contract({ contract: lines }) {
  const row = ([label, line]) => [h("dt", labelName(label)), inBook("dd", line)];
  return (
    lines &&
    h(
      "details.column.unfold",
      { id: "contract" },
      h("summary", _("The contract")),
      h("dl.parts", Object.entries(lines).map(row)),
    )
  );
}
