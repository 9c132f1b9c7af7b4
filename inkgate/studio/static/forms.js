// Forms that remember what was typed in them until it has been taken.
//
// A field is {name, type, value, options, required, hint}. It is labelled by `fieldName`, or its `label`.
// One of the type "file" may have `accept`, `multiple` or `folder`. `run` is given the id of its upload, or "".

import { upload } from "./api.js";
import { fill, h } from "./dom.js";
import { faultsIn, faultsOf, mark, unmark } from "./faults.js";
import { fieldName } from "./field_names.js";
import { keep, recall } from "./kept.js";
import { _, ngettext } from "./say.js";
import { troubleOf } from "./stage.js";
import { modal, whileBusy } from "./widgets.js";

export const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
export const numberOf = (text) => (text === "" ? null : Number(text));
export const reason = (more = {}) => ({ name: "why", type: "text", ...more });

function control({ name, type = "line", options, required, placeholder, min = 1, max, step, ...file }, value) {
  const common = { name, required, placeholder };
  if (type === "check") return h("input", { name, type: "checkbox", checked: Boolean(value) });
  if (type === "file")
    return h("input", { ...common, type, accept: file.accept, multiple: file.multiple, webkitdirectory: file.folder });
  if (type === "number") return h("input", { ...common, type, min, max, step, value: `${value ?? ""}` });
  if (type === "text") return h("textarea", { ...common, rows: 3, value: value ?? "" });
  if (!options) return h("input", { ...common, autocomplete: "off", value: value ?? "" });
  return h(
    "select",
    { name, value: `${value ?? ""}` },
    options.map(([each, label]) => h("option", { value: each }, label)),
  );
}

/** What a file field shows. */
function chosenIn(input) {
  const names = h("span");
  function show() {
    const { files } = input;
    const many = ngettext("{count} file", "{count} files", files.length);
    names.textContent = files.length > 1 ? many : (files[0]?.name ?? _("None chosen"));
  }
  input.addEventListener("change", show);
  show();
  const label = input.webkitdirectory ? _("Choose a folder…") : _("Choose a file…");
  return h("span.chosen", { "aria-hidden": "true" }, h("span.button", label), names);
}

export function setFiles(input, files = new DataTransfer().files) {
  input.files = files;
  input.dispatchEvent(new Event("change"));
}

export const optionsOf = (names, values = Object.keys(names)) => values.map((value) => [value, names[value]]);

/** `changed` hears of the fields that differ from what they began as. */
export function fields(described, typed, changed) {
  const listed = described.filter(Boolean);
  const inputs = listed.map((field) => control(field, typed[field.name] ?? field.value));
  const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value);
  const values = () => Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
  const began = listed.map((field) => valueOf(control(field, field.value)));
  const changes = () => Object.fromEntries(Object.entries(values()).filter(([, now], place) => now !== began[place]));
  const labelled = listed.map(({ name, type, label, hint, half }, place) =>
    h(
      "label.field",
      { class: `${type === "check" ? "check" : ""} ${half ? "half" : ""}` },
      h("span", label ?? fieldName(name)),
      inputs[place],
      type === "file" && chosenIn(inputs[place]),
      hint && h("small", hint),
    ),
  );
  function oninput({ target }) {
    unmark(target);
    changed(changes(), values());
  }
  return { element: h(".fields", { oninput }, labelled), values, changes };
}

async function uploadsIn(element) {
  const ids = {};
  for (const { name, files } of element.querySelectorAll("[type=file]"))
    if (files.length) ids[name] = await upload([...files]);
  return ids;
}

/**
 * `run(values, changes, forget)` sends it. If that is refused, the reason is shown and all stays as it was typed.
 *
 * A form about one `version` of something keeps what is abandoned in it for that version alone. What was sent and
 * refused comes back for the next one too, since the refusal may be that there is a next one.
 */
export function form({ memory, version, fields: described = [], intro, outro, confirm, others, run, watch, done }) {
  const ofVersion = version ? `${memory}.${version}` : memory;
  function remember(changes, name = ofVersion) {
    for (const each of [memory, ofVersion]) keep(each, each === name && Object.keys(changes).length ? changes : null);
  }
  const forget = () => remember({});
  const own = fields(described, recall(ofVersion) ?? recall(memory, {}), (changes, values) => {
    remember(changes);
    watch?.(values);
  });
  const trouble = h(".trouble", { role: "alert" });
  const submit = h("button.primary", confirm);
  const onsubmit = (event) => {
    event.preventDefault();
    const faults = faultsIn(own.element);
    fill(trouble, mark(own.element, faults));
    if (faults.length) return;
    const work = async () => {
      const sent = await uploadsIn(own.element);
      await run({ ...own.values(), ...sent }, { ...own.changes(), ...sent }, forget);
      forget();
      done?.();
    };
    whileBusy(submit, work, (error) => {
      const marked = mark(own.element, faultsOf(error, own.element));
      if (marked.length) return fill(trouble, marked);
      if (version) remember(own.changes(), memory);
      return fill(trouble, troubleOf(error)).scrollIntoView({ block: "nearest" });
    });
  };
  watch?.(own.values());
  return h("form", { onsubmit, novalidate: true }, intro, own.element, outro, trouble, h(".actions", submit, others));
}

export function ask(title, options) {
  const close = () => dialog.close();
  const others = h("button", { type: "button", onclick: close }, _("Not now"));
  const intro = typeof options.intro === "string" ? h("p.quiet", options.intro) : options.intro;
  const dialog = modal(title, form({ confirm: title, ...options, intro, others, done: close }));
}
