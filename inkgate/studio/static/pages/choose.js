// The options for a chapter or a plan, side by side.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { fieldName } from "../field_names.js";
import { said as proposed } from "../facts.js";
import { ask, linesOf, reason } from "../forms.js";
import { goOn, needsDecision, standing, tasksOf } from "../progress.js";
import { _, inBook, nameOf, pgettext } from "../say.js";
import { go, link, sameSight } from "../stage.js";
import { button, empty, heading, send, stop } from "../widgets.js";

const decisionNames = () => ({
  reject: _("Reject them all"),
  defer: _("Defer"),
});
const decisionHints = () => ({
  reject: _("The planner is told why, and offers others."),
  defer: _("It waits, and spends nothing."),
});

const LINES = ["cast", "beats", "required_changes", "forbidden_changes"];

export const load = ({ parts: [target] }) => get(`choose/${target}`);
export const holds = (shown, latest) =>
  needsDecision(shown) && (latest.state === "running" || !sameSight(shown, latest));

export function draw(data, { parts: [target] }) {
  const { options, recommended } = data;
  const open = needsDecision(data) && options.length > 0;
  const onward = () => go(link(/^\d/.test(target) ? `review/${target}` : "inbox"));
  const decide = (kind, more, taken) => send(`choose/${target}`, { kind, snapshot: data.snapshot, ...more }, taken);
  const acts = { target, decide, onward };
  const withReason = (kind) => () =>
    ask(decisionNames()[kind], {
      memory: `${kind}.${target}`,
      intro: decisionHints()[kind],
      fields: [reason()],
      run: ({ why }) => decide(kind, { why }),
    });
  return h(
    ".choose",
    heading(
      nameOf(target),
      h("h1", data.outline && !options.length ? _("The plan as it stands") : _("Which way from here?")),
    ),
    data.deferred && h("p.centred.quiet", _("Deferred. ")),
    !open && waiting(data, target),
    open &&
      data.why &&
      h(
        "p.why",
        h("span.label", _("Why {recommended}", { recommended: recommended.toUpperCase() })),
        " ",
        inBook("span", data.why),
      ),
    h(
      ".options",
      options.map((option) => card(option, option.option_id === recommended, open && acts)),
    ),
    open &&
      h(
        ".actions.centred",
        options.length > 1 && button(_("Merge options"), () => merge(options, acts), { key: "m" }),
        button(_("Reject them all"), withReason("reject"), { key: "r" }),
        !data.deferred && button(_("Defer"), withReason("defer"), { key: "d" }),
      ),
  );
}

function waiting(data, target) {
  if (data.chosen)
    return empty(
      _("A direction has been chosen."),
      h("a.button.primary", { href: link(`review/${target}`) }, _("Read")),
    );
  if (data.state) return empty(h("p", { class: data.state }, standing(data)), tasksOf(data), goOn(data, target));
  if (data.outline) return h(".column", h("article.option", inBook("h2", data.outline.title), outline(data.outline)));
  return empty(
    _("This has not been begun."),
    button(_("Begin"), () => send("work", { target }), { kind: "primary" }),
  );
}

const part = (name, ...content) =>
  content.flat().some(Boolean) && h("section", h("h3.label", fieldName(name)), content);
const said = (text) => text && inBook("p", text);
const listed = (tag, lines) =>
  lines?.length > 0 &&
  inBook(
    tag,
    lines.map((line) => h("li", line)),
  );

function card(option, recommended, acts) {
  const { option_id: letter, contract } = option;
  return h(
    "article.option",
    { ...stop(`option-${letter}`), class: recommended && "recommended" },
    h(
      "header",
      h("p.kicker", h("b", letter.toUpperCase()), recommended && _("Recommended")),
      inBook("h2", (contract ?? option.outline).title),
    ),
    contract ? direction(option) : outline(option.outline, option.proposals),
    h("div", part("risks", option.risks.map(said))),
    acts &&
      h(
        ".actions",
        button(_("Select"), () => select(option, acts), { kind: "primary", key: "s" }),
        button(_("Edit"), () => edit(option, acts), { key: "e" }),
        button(_("Ask for a change"), () => askPlanner(option, acts), { kind: "bare" }),
      ),
  );
}

function direction({ summary, contract }) {
  const changes = [
    part("points", listed("ul", contract.points)),
    part("required_changes", listed("ul", contract.required_changes)),
    part("forbidden_changes", listed("ul", contract.forbidden_changes)),
  ];
  return [
    h(
      "div",
      inBook("p.lead", summary),
      inBook("p.quiet", joined([contract.viewpoint, contract.time, contract.location])),
      contract.whats_new && part("whats_new", said(contract.whats_new)),
    ),
    h("div", part("beats", listed("ol", contract.beats))),
    h(
      "div",
      part("exit_state", said(contract.exit_state)),
      h("details", h("summary", _("The contract")), part("objective", said(contract.objective)), changes),
    ),
  ];
}

function outline({ goal, ending, parts, first_chapter: first, notes }, proposals = []) {
  const spans = parts.map(({ title, goal: aim, chapters }) => {
    const span = chapters > 1 ? `${first}–${first + chapters - 1}` : first;
    first += chapters;
    return [h("dt", span), inBook("dd", h("b", title), " ", aim)];
  });
  return [
    h("div", inBook("p.lead", goal), said(notes)),
    h("div", part("parts", spans.length > 0 && h("dl.parts", spans))),
    h("div", part("ending", said(ending)), part("proposals", proposals.map(proposed))),
  ];
}

function select({ option_id: letter, contract, outline: planned }, { target, decide, onward }) {
  ask(_("Select"), {
    memory: `select.${target}`,
    intro: inBook("p.serif", `${letter.toUpperCase()} · ${(contract ?? planned).title ?? ""}`),
    fields: [reason()],
    run: ({ why }) => decide("select", { options: [letter], why }, onward),
  });
}

function askPlanner({ option_id: letter }, { target, decide }) {
  ask(_("Ask for a change"), {
    memory: `askPlanner.${target}`,
    fields: [reason({ label: _("A note for the planner"), required: true })],
    run: ({ why }) => decide("edit", { options: [letter], why }),
  });
}

function merge(options, { target, decide }) {
  const box = ({ option_id: name, contract, outline: planned }) => ({
    name,
    type: "check",
    value: true,
    label: `${name.toUpperCase()} · ${(contract ?? planned).title ?? ""}`,
  });
  ask(_("Merge options"), {
    memory: `merge.${target}`,
    intro: _("The planner makes one new option of these, which you can then select."),
    fields: [...options.map(box), reason({ label: _("What to take from each") })],
    run: ({ why, ...boxes }) => decide("merge", { options: Object.keys(boxes).filter((name) => boxes[name]), why }),
  });
}

function contractFields(contract) {
  const field = (name, more) =>
    LINES.includes(name)
      ? { name, type: "text", value: contract[name].join("\n"), hint: _("One to a line.") }
      : { name, value: contract[name], required: !["title", "whats_new"].includes(name), ...more };
  return [
    ...["title", "viewpoint", "time", "location"].map((name) =>
      field(name, { half: ["title", "viewpoint"].includes(name) }),
    ),
    ...["objective", "whats_new", "beats", "exit_state", "required_changes", "forbidden_changes", "cast"].map((name) =>
      field(name, { type: "text" }),
    ),
  ];
}

function outlineFields(planned) {
  const parts = planned.parts.flatMap(({ title, chapters, goal }, place) => [
    { name: `title.${place}`, label: _("Part {number}", { number: place + 1 }), value: title, half: true },
    {
      name: `chapters.${place}`,
      label: pgettext("field", "Chapters"),
      type: "number",
      value: chapters,
      required: true,
      half: true,
    },
    { name: `goal.${place}`, label: _("Aim"), type: "text", value: goal },
  ]);
  const whole = ["goal", "ending", "notes"].map((name) => ({ name, type: "text", value: planned[name] }));
  return [{ name: "title", value: planned.title }, ...whole, ...parts];
}

function edit({ option_id: letter, contract, outline: planned }, { target, decide, onward }) {
  function run(_values, { why = "", ...changes }) {
    const fields = {};
    for (const [name, typed] of Object.entries(changes)) {
      const [field, place] = name.split(".");
      if (place) (fields.parts ??= structuredClone(planned.parts))[place][field] = typed;
      else fields[name] = LINES.includes(name) ? linesOf(typed) : typed;
    }
    return decide(Object.keys(fields).length ? "edit" : "select", { options: [letter], fields, why }, onward);
  }
  ask(_("Edit option {letter}", { letter: letter.toUpperCase() }), {
    memory: `option.${target}.${letter}`,
    fields: [...(contract ? contractFields(contract) : outlineFields(planned)), reason()],
    confirm: _("Select it, as edited"),
    run,
  });
}
