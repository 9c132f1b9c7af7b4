// The options for a chapter or a plan, side by side.

import { get, Refusal } from "../api.js";
import { guestsSay, loadComments, threadCards } from "../comments.js";
import { contractChanges, contractFields } from "../contract_fields.js";
import { h, joined } from "../dom.js";
import { said as proposed } from "../facts.js";
import { onOption } from "../feedback.js";
import { ask, reason } from "../forms.js";
import { goOn, needsDecision, standing, tasksOf } from "../progress.js";
import { _, inBook, nameOf } from "../say.js";
import { go, link, sameSight } from "../stage.js";
import { button, empty, heading, send, stop } from "../widgets.js";
import { outlineChanges, outlineFields, part, partsOf, replacing, said } from "./outlines.js";

const decisionNames = () => ({
  reject: _("Reject them all"),
  defer: _("Defer"),
});
const decisionHints = () => ({
  reject: _("The planner is told why, and offers others."),
  defer: _("It waits, and spends nothing."),
});


export async function load({ parts: [target] }) {
  const data = await get(`choose/${target}`);
  return { ...data, guests: /^\d/.test(target) && data.options.length > 0 && (await loadComments(target, "options")) };
}

export const holds = (shown, latest) =>
  needsDecision(shown) && (latest.state === "running" || !sameSight(shown, latest));

export function draw(data, { parts: [target] }) {
  const { options, recommended, guests } = data;
  const open = needsDecision(data) && options.length > 0;
  const onward = () => go(link(/^\d/.test(target) ? `review/${target}` : "plan"));
  const decide = (kind, more, taken) => send(`choose/${target}`, { kind, snapshot: data.snapshot, ...more }, taken);
  // What is typed is kept by what it is about, so that it never turns up in the form of another option.
  const everyOption = options.map(({ key }) => key.slice(0, 16)).join("");
  const acts = { target, decide, onward, everyOption, replaced: data.replaces };
  const withReason = (kind) => () =>
    ask(decisionNames()[kind], {
      memory: `${kind}.${everyOption}`,
      intro: decisionHints()[kind],
      fields: [reason()],
      run: ({ why }) => decide(kind, { why }),
    });
  return h(
    ".choose",
    heading(nameOf(target), h("h1", _("Which way from here?"))),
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
    guests && guestsSay(guests, open),
    h(
      ".options",
      options.map((option) => card(option, option.option_id === recommended, open && acts, guests)),
    ),
    open &&
      h(
        ".actions.centred",
        options.length > 1 && button(_("Merge options"), () => merge(options, acts), { key: "m" }),
        button(_("Reject them all"), withReason("reject"), { key: "r" }),
        !data.deferred && button(_("Defer"), withReason("defer"), { key: "d" }),
        data.again && keepThePlan(target),
      ),
  );
}

export const keepThePlan = (target) =>
  button(_("Keep the plan as it is"), () =>
    ask(_("Keep the plan as it is"), {
      memory: `withdraw.${target}`,
      intro: _("The new options and your note for them are withdrawn. The plan does not change."),
      run: () => send("cancel", { target }),
    }),
  );

function waiting(data, target) {
  if (data.chosen)
    return empty(
      _("A direction has been chosen."),
      h("a.button.primary", { href: link(`review/${target}`) }, _("Read")),
    );
  if (data.state)
    return empty(
      h("p", { class: data.state }, standing(data)),
      tasksOf(data),
      goOn(data, target),
      data.again && keepThePlan(target),
    );
  if (!/^\d/.test(target))
    return empty(_("No options wait for you."), h("a.button.primary", { href: link("plan") }, _("See the plan")));
  return empty(
    _("This has not been begun."),
    button(_("Begin"), () => send("work", { target }), { kind: "primary" }),
  );
}

const listed = (tag, lines) =>
  lines?.length > 0 &&
  inBook(
    tag,
    lines.map((line) => h("li", line)),
  );

function card(option, recommended, acts, guests) {
  const { option_id: letter, contract } = option;
  const threads = guests ? threadCards(guests, onOption(guests.threads, letter), Boolean(acts)) : [];
  return h(
    "article.option",
    { ...stop(`option-${letter}`), class: recommended && "recommended" },
    h(
      "header",
      h("p.kicker", h("b", letter.toUpperCase()), recommended && _("Recommended")),
      inBook("h2", (contract ?? option.outline).title),
    ),
    contract ? direction(option) : outline(option.outline, option.proposals),
    h("div", part("risks", option.risks.map(said)), threads.length > 0 && h(".threads", threads)),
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

function outline(planned, proposals = []) {
  return [
    h("div", inBook("p.lead", planned.goal), said(planned.notes)),
    h("div", part("parts", partsOf(planned))),
    h("div", part("ending", said(planned.ending)), part("proposals", proposals.map(proposed))),
  ];
}

function select({ option_id: letter, key, contract, outline: planned }, { decide, onward, replaced }) {
  ask(_("Select"), {
    memory: `select.${key}`,
    intro: [inBook("p.serif", `${letter.toUpperCase()} · ${(contract ?? planned).title ?? ""}`), replacing(replaced)],
    fields: [reason()],
    run: ({ why }) => decide("select", { options: [letter], why }, onward),
  });
}

function askPlanner({ option_id: letter, key }, { decide }) {
  ask(_("Ask for a change"), {
    memory: `askPlanner.${key}`,
    fields: [reason({ label: _("A note for the planner"), required: true })],
    run: ({ why }) => decide("edit", { options: [letter], why }),
  });
}

function merge(options, { decide, everyOption }) {
  const box = ({ option_id: name, contract, outline: planned }) => ({
    name,
    type: "check",
    value: true,
    label: `${name.toUpperCase()} · ${(contract ?? planned).title ?? ""}`,
  });
  function run({ why, ...boxes }) {
    const ticked = Object.keys(boxes).filter((name) => boxes[name]);
    if (ticked.length < 2) throw new Refusal(_("Tick at least two options to merge."));
    return decide("merge", { options: ticked, why });
  }
  ask(_("Merge options"), {
    memory: `merge.${everyOption}`,
    intro: _("The planner makes one new option of these, which you can then select."),
    fields: [...options.map(box), reason({ label: _("What to take from each") })],
    run,
  });
}

function edit({ option_id: letter, key, contract, outline: planned }, { target, decide, onward, replaced }) {
  function run(_values, { why = "", ...changes }) {
    const fields = contract ? contractChanges(changes) : outlineChanges(planned, changes);
    return decide(Object.keys(fields).length ? "edit" : "select", { options: [letter], fields, why }, onward);
  }
  ask(_("Edit option {letter}", { letter: letter.toUpperCase() }), {
    memory: `option.${key}`,
    intro: replacing(replaced),
    fields: [...(contract ? contractFields(contract) : outlineFields(target, planned)), reason()],
    confirm: _("Select it, as edited"),
    run,
  });
}
