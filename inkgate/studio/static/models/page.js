// The models page: what has stopped, who writes, at what price, and within what limits.

import { get, post } from "../api.js";
import { fill, h, joined } from "../dom.js";
import { ask, form, numberOf } from "../forms.js";
import { _, languages, nameOf, pick, sentences, term } from "../say.js";
import { go, link } from "../stage.js";
import { button, heading, modal, send, toast } from "../widgets.js";
import { chooser } from "./chooser.js";
import { explained, limitNames, raiseLimit } from "./stoppage.js";

export const load = () => get("models", { language: languages.page });

export function draw(data) {
  const usual = at(data, "models", "default");
  const begun = data.assigned.length > 0;
  return h(
    ".column.models",
    heading(
      null,
      h("h1", begun ? _("Who writes with you") : _("Connect a model")),
      !begun && h("p.lead", _("Inkgate writes with a model of your choice, and you pay its provider for what you use.")),
    ),
    stopped(data),
    data.override && h(".notice", h("p", pick(data.override))),
    begun ? [usualModel(data, usual), roles(data)] : firstChooser(data),
    data.connected.length > 0 && section(_("Providers"), data.connected.map(providerRow)),
    (begun || data.limits) && section(_("Spending limits"), limits(data.limits)),
  );
}

const section = (title, ...content) => h("section", h("h2.rule", title), content);
const at = ({ assigned }, section, role) =>
  assigned.find(({ place }) => place.section === section && place.role === role);

let first = null;

/** It outlives a redrawing, since the key in it is kept nowhere else. */
function firstChooser(data) {
  const drawnFor = JSON.stringify([languages.page, data.connected]);
  if (first?.drawnFor !== drawnFor) first = { drawnFor, element: chooser(data, { done: () => (first = null) }) };
  return first.element;
}

function choose(data, title, place, now) {
  const close = () => dialog.close();
  const remove = () => send("models/unassign", now.place, close);
  const mayRemove = now && (place.role !== "default" || place.section === "fallbacks" || now.place.only_this_book);
  const others = [
    h("button", { type: "button", onclick: close }, _("Not now")),
    mayRemove && button(_("Remove this choice"), remove, { kind: "bare" }),
  ];
  const dialog = modal(title, chooser(data, { place: now?.place ?? place, now, others, done: close }));
}

function stopped({ stopped: works }) {
  const row = ({ target, stoppage }) =>
    h(
      ".row",
      h("div", h("h3", nameOf(target)), explained(stoppage, `stopped-${target}`)),
      stoppage.limit && raiseLimit(target, stoppage),
    );
  const goOn = () => send("models/go-on", { targets: works.map(({ target }) => target) }, () => go(link("inbox")));
  const kind = works.every(({ stoppage }) => stoppage.limit) ? null : "primary";
  return (
    works.length > 0 &&
    h(
      "section.stopped",
      h("h2.label", _("Stopped")),
      works.map(row),
      h(".actions", button(_("Go on"), goOn, { kind }), h("span.quiet", _("Once it is mended. Nothing is lost."))),
    )
  );
}

const nameIn = ({ model }) => (model === "agent" ? _("A coding agent, or myself by hand") : model);

function about({ connected }, { endpoint, place, unpriced }) {
  const provider = connected.find((each) => each.endpoint === endpoint);
  return joined([
    provider && pick(provider.name),
    place.only_this_book && _("only for this book"),
    unpriced && _("no price"),
  ]);
}

function usualModel(data, usual) {
  const outcome = h(".tried", { role: "status" });
  const passed = ({ model, trouble }) =>
    trouble
      ? h(".trouble", explained(trouble))
      : h("p.passed", _("{model} answered as it should.", { model }));
  const test = () =>
    ask(_("Test"), {
      memory: "models.test",
      intro: sentences(pick(data.test), _("Each model and fallback is tested once.")),
      run: async () => fill(outcome, (await post("models/test", { language: languages.page })).tried.map(passed)),
    });
  const change = () => choose(data, _("Your model"), { section: "models", role: "default" }, usual);
  return h(
    "section.usual",
    h("p.label", _("Your model")),
    h("h2", usual ? nameIn(usual) : _("None yet")),
    usual && h("p.quiet", about(data, usual)),
    usual?.trouble && h("p.trouble", pick(usual.trouble)),
    data.price && h("p", pick(data.price.words)),
    h(
      ".actions",
      button(_("Change the model, key or price"), change, { id: "change-model" }),
      data.price?.tokens > 0 && button(_("Test"), test, { id: "test-models" }),
    ),
    outcome,
  );
}

const duties = () => ({
  default: _("Unless a role has its own"),
  planner: _("Thinks of directions"),
  writer: _("Drafts the chapter"),
  editor: _("Repairs it"),
  archivist: _("Records what changed"),
  auditor: _("Checks it against the story"),
  reviewer: _("Reads it afresh"),
});

function roles(data) {
  const roleName = (role) => (role === "default" ? _("All roles") : term("role", role));
  function cell(section, role) {
    const now = at(data, section, role);
    const what = section === "models" ? _("Model") : _("Fallback");
    const title = _("{name}: {what}", { name: roleName(role), what });
    const shown = now ? nameIn(now) : role === "default" ? _("None yet") : _("The usual one");
    const attributes = { id: `${section}-${role}`, kind: now ? null : "bare", "aria-label": `${title} · ${shown}` };
    return h(
      "td",
      button(shown, () => choose(data, title, { section, role }, now), attributes),
      now && h("small", now.trouble ? pick(now.trouble) : about(data, now)),
    );
  }
  const row = (role) =>
    h(
      "tr",
      h("th", { scope: "row" }, roleName(role), h("small", duties()[role])),
      cell("models", role),
      cell("fallbacks", role),
    );
  const head = [_("Role"), _("Model"), _("Fallback")].map((name) => h("th.label", { scope: "col" }, name));
  return section(
    _("Roles and fallbacks"),
    h("p.quiet", _("Each role can have its own model. A fallback steps in when the first model fails.")),
    h("table.roles", h("thead", h("tr", head)), h("tbody", ["default", ...data.roles].map(row))),
  );
}

function providerRow({ endpoint, name, address, key, is_saved: isSaved }) {
  const remove = () =>
    ask(_("Remove {provider}", { provider: pick(name) }), {
      memory: "models.remove",
      intro: _("Its key and its prices are forgotten. Any role that uses it, in any book, will need another model."),
      run: () => send("models/disconnect", { endpoint }),
    });
  return h(
    ".row",
    h("div", h("h3", pick(name)), h("p.quiet", address), h("p.quiet", pick(key))),
    isSaved && button(_("Remove"), remove, { kind: "bare" }),
  );
}

function limits(now) {
  if (!now) return h("p.quiet", _("Each book has its own limits. Set them here once you have opened it."));
  const field = ([name, label]) => ({
    name,
    label,
    type: "number",
    half: true,
    value: now[name],
    ...(name.endsWith("cost") ? { min: 0, step: "any" } : {}),
    ...(name === "chapter_tokens" ? { required: true } : { placeholder: _("No limit") }),
  });
  function run(values, changes, forget) {
    const changed = Object.entries(changes).map(([name, typed]) => [name, numberOf(typed)]);
    return send("models/limits", Object.fromEntries(changed), () => {
      forget();
      toast(_("Saved."));
    });
  }
  return form({
    memory: "models.limits",
    intro: h("p.quiet", _("Work waits for you rather than pass a limit. Money is in the currency of your prices.")),
    fields: Object.entries(limitNames()).map(field),
    confirm: _("Save the limits"),
    run,
  });
}
