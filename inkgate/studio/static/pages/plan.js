// The plan as it has been chosen: the idea, the book's plan, and one volume at a time with its arcs.

import { get } from "../api.js";
import { fill, h, joined } from "../dom.js";
import { ask, numberOf, reason } from "../forms.js";
import { _, inBook, nameOf, pick } from "../say.js";
import { go, link } from "../stage.js";
import { button, heading, pager, send, stop, toast } from "../widgets.js";
import { standingNote } from "./notes.js";
import { outlineChanges, outlineFields, part, partsOf, replacing, said, spanOf } from "./outlines.js";

const BLANK = { title: "", goal: "", ending: "", notes: "", parts: [] };

export const load = ({ params: { page, chapter } }) => get("plan", { page, chapter });

export function draw(plan, { params }) {
  const { idea, project, volume, arcs, notes, unwritten } = plan;
  const sought = Number(params.chapter ?? unwritten);
  const holds = ({ span: [first, last] }) => first <= sought && sought <= last;
  const toChapter = (place, number) => number < unwritten && link(`review/${number}`);
  const arc = (each) =>
    h(
      "details.unfold",
      { id: `unfold-${each.target}`, open: holds(each), class: params.chapter && holds(each) && "sought" },
      h("summary", joined([nameOf(each.target), inBook("span", each.part.title), spanOf(...each.span)])),
      level(each, plan, toChapter),
    );
  return h(
    ".column.broad.plan",
    heading(null, h("h1", _("Where the book is going"))),
    !plan.confirmed &&
      h(
        ".notice",
        h("p", _("Writing begins once you have confirmed the set-up.")),
        h("a.button.primary", { href: link("setup") }, _("Set-up")),
      ),
    plan.confirmed &&
      h(
        ".actions.centred",
        button(_("Plan ahead"), () => startPlanning()),
      ),
    notes.length > 0 && h("section", h("h2.rule", _("Your notes that still stand")), notes.map(standingNote)),
    h("h2.rule", nameOf("idea")),
    level(idea, plan),
    h("h2.rule", nameOf("project")),
    level(project, plan, (page) => link("plan", { page })),
    volume && [
      h("h2.rule", { class: params.page && "sought" }, nameOf(volume.target), h("small", spanOf(...volume.span))),
      level(volume, plan),
      arcs.map(arc),
      pager({ page: plan.page, size: 1, total: plan.volumes }, "page", [_("Previous volume"), _("Next volume")]),
    ],
  );
}

function level(shown, { open, confirmed, unwritten }, linkTo) {
  const { target, outline, span, trouble } = shown;
  const { title, goal } = outline ?? shown.part ?? {};
  const isWritten = span && span[1] < unwritten;
  const mayPlan = confirmed && !isWritten && !open.includes(target);
  return h(
    "article.option",
    stop(`plan-${target}`),
    title && inBook("h3", title),
    goal && inBook("p.lead", goal),
    trouble && h("p.warning", pick(trouble)),
    outline
      ? [part("parts", partsOf(outline, linkTo)), ["ending", "notes"].map((name) => part(name, said(outline[name])))]
      : !trouble && h("p.quiet", span ? _("It has not been planned in detail.") : _("It has not been planned.")),
    h(
      ".actions",
      open.includes(target) &&
        h("a.button.primary", { href: link(`choose/${target}`) }, _("It is being planned: see the options")),
      (outline || !trouble) && button(outline ? _("Edit") : _("Write it myself"), () => edit(shown), { key: "e" }),
      mayPlan && button(outline ? _("Plan it again") : _("Have it planned"), () => startPlanning(target)),
    ),
  );
}

function edit({ target, outline, seen }) {
  const planned = outline ?? BLANK;
  ask(_("Edit: {name}", { name: nameOf(target) }), {
    memory: `plan.${target}`,
    version: seen ?? "none",
    intro: _("Changes hold for the chapters that have not been begun."),
    fields: outlineFields(target, planned),
    confirm: _("Save"),
    run: (_values, changes) =>
      Object.keys(changes).length &&
      send("plan/edit", { target, seen, fields: outlineChanges(planned, changes) }, () => toast(_("Saved."))),
  });
}

/** With no level given, the author picks one. What the new plan would replace is shown first. */
export function startPlanning(given) {
  const targets = [
    ["", _("Whatever the next chapters lack")],
    ["idea", nameOf("idea")],
    ["project", nameOf("project")],
  ];
  const outro = h("div", { "aria-live": "polite" });
  let asked, preview;
  async function watch({ target = given, end_at: end }) {
    const values = { target, end_at: end ? 1 : null };
    if (asked === JSON.stringify(values)) return;
    asked = JSON.stringify(values);
    const mine = (preview = get("plan/preview", values));
    const found = await mine.catch(() => null);
    if (mine === preview) fill(outro, replacing(found?.replaces));
  }
  async function run({ end_at: end = "", why }) {
    const { target } = await preview;
    await send("plan", { target, end_at: numberOf(end), why }, () => go(link(`choose/${target}`)));
  }
  ask(given ? nameOf(given) : _("Plan ahead"), {
    memory: `planning.${given ?? "next"}`,
    intro: _("The planner offers options, which costs a call to the model. Nothing changes until you choose one."),
    fields: [
      !given && { name: "target", options: targets, half: true },
      (given ?? "project") === "project" && { name: "end_at", type: "number", half: true },
      reason({ label: _("A note for the planner") }),
    ],
    confirm: _("Plan ahead"),
    outro,
    watch,
    run,
  });
}
