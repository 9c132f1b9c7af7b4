// The shape that these pages share: give something, see a preview, go ahead, see the outcome.
//
// Its routes are made in offers.py: `PATH/preview` answers with a preview and its hash, and `PATH` takes that hash.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { ask, fields, form, setFiles } from "../forms.js";
import { keep, recall } from "../kept.js";
import { _, languages } from "../say.js";
import { troubleOf } from "../stage.js";
import { button, send, toast } from "../widgets.js";
import { inFormWords, tellOutcome } from "./frame.js";

const drawn = new Map();

/** The same element for as long as it is of use, so that drawing the page again loses no chosen file and no preview. */
function lasting(name, make) {
  const old = drawn.get(name);
  if (old?.language === languages.page) return old.element;
  const element = make();
  const [chosen, field] = [old?.element, element].map((each) => each?.querySelector("[type=file]"));
  if (chosen) setFiles(field, chosen.files);
  drawn.set(name, { element, language: languages.page });
  return element;
}

/**
 * A form, and below it the preview of what it asks for.
 *
 * `body(values)` makes the request. `preview(shown, adjust)` draws the answer, and may change the request
 * with `adjust(values => changes)`, in fields that are `adjustable`. `confirm(shown)` labels the way ahead, if
 * there is one. `outcome(answer)` draws what came of it, and `then(shown)` may go elsewhere instead.
 */
export function offer(about) {
  const { path, name = path, fields } = about;
  return lasting(name, () => {
    const below = h("div");
    let typed = null;
    let edits = 0;
    async function run(values) {
      const mine = ++edits;
      fill(below);
      const first = await previewOf(about, values);
      if (mine === edits) fill(below, sheet({ ...about, name }, first, adjusted)).firstChild.focus();
      typed = recall(name);
    }
    function adjusted(values) {
      for (const { name: field } of fields.filter(({ adjustable }) => adjustable)) {
        asking.elements[field].value = values[field];
        keep(name, { ...recall(name), [field]: values[field] });
      }
    }
    function watch() {
      edits++;
      fill(below);
    }
    // To be previewed is not to be taken, so what was typed stays.
    const asking = form({ memory: name, fields, confirm: _("Preview"), run, watch, done: () => keep(name, typed) });
    // Browsers give no plain way to take back a chosen file, so pasting does.
    asking.elements.pasted?.addEventListener("input", () => setFiles(asking.elements.file));
    return h("section.offer", asking, below);
  });
}

/** The same, for a preview that came with the page. Its `last` fields, such as a reason, change no preview. */
export function standingOffer(about, values, first) {
  const name = `${about.path}.${first.seen}`;
  return lasting(name, () => sheet({ ...about, name }, { ...first, values, request: about.body(values) }));
}

async function previewOf({ path, fields, body }, values) {
  try {
    const request = await body(values);
    return { ...(await post(`${path}/preview`, request)), values, request };
  } catch (error) {
    error.message = inFormWords(error.message, fields);
    throw error;
  }
}

function sheet(about, shown, adjusted) {
  const { path, name, preview, confirm, last = [], others, outcome, then } = about;
  const closing = fields(last, recall(`${name}.last`, {}), (changes) => keep(`${name}.last`, changes));
  const [content, trouble] = [h(".effect"), h(".trouble", { role: "alert" })];
  const element = h("section.sheet", { tabindex: -1, "aria-label": _("Preview") }, content);
  const refused = (error) => fill(trouble, troubleOf(error));
  let wanted = shown.values;

  async function look(changes = {}) {
    const mine = (wanted = { ...wanted, ...changes });
    element.setAttribute("aria-busy", "true");
    try {
      const latest = await previewOf(about, mine);
      if (mine !== wanted) return;
      shown = latest;
      adjusted?.(mine);
    } catch (error) {
      wanted = shown.values;
      refused(error);
    }
    element.removeAttribute("aria-busy");
    draw();
  }

  async function go() {
    if (wanted !== shown.values) return; // What the author has just ticked is not on show yet.
    const { request, seen, preview: agreed } = shown;
    fill(trouble);
    try {
      await send(path, { ...request, ...closing.values(), seen }, (answer) => {
        drawn.delete(name);
        for (const each of [name, `${name}.last`]) keep(each, null);
        tellOutcome(outcome && (() => outcome(answer)));
        return then?.(agreed);
      });
    } catch (error) {
      refused(error);
      await look();
    }
  }

  function draw() {
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    const unfolded = [...content.querySelectorAll("details[open][id]")].map(({ id }) => id);
    const label = confirm(shown.preview);
    fill(
      content,
      preview(shown.preview, (change) => look(change(wanted))),
    );
    fill(
      element,
      content,
      closing.element,
      trouble,
      h(".actions", label && button(label, go, { kind: "primary" }), others),
    );
    for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  draw();
  return element;
}

/** Where there is nothing to give: a button, whose preview is a dialog. A `notice` keeps the author's place. */
export function offerButton(label, { path, request = {}, fields, preview, outcome, notice }, attributes) {
  const taken = (answer) => (notice ? toast(notice(answer)) : tellOutcome(outcome && (() => outcome(answer))));
  async function open() {
    const { preview: shown, seen } = await post(`${path}/preview`, request);
    ask(label, {
      memory: `${path}.${seen}`,
      intro: h(".effect", preview(shown)),
      fields,
      run: (values) => send(path, { ...request, ...values, seen }, taken),
    });
  }
  return button(label, open, attributes);
}
