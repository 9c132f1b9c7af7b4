// What the story's pages share: controls that change the page's body without disturbing themselves.

import { fill, h } from "../dom.js";
import { drawTabs } from "../masthead.js";
import { _ } from "../say.js";
import { linkWith, route } from "../stage.js";
import { empty, segments } from "../widgets.js";

const TYPING_MILLISECONDS = 250;

/** `controls(data, params, set)` is drawn once; `body(data, params)` again after each `set(changes)`. */
export function storyPage({ load, controls = () => null, body }) {
  function draw(data, { params }) {
    const content = h(".story-body", body(data, params));
    let loading = false;
    // While a slider is dragged, one request is out at a time, and the next is for wherever it has got to.
    async function set(changes) {
      history.replaceState(null, "", linkWith({ page: null, ...changes }));
      if (loading) return;
      loading = true;
      for (let done = null; done !== location.hash && content.isConnected;) {
        done = location.hash;
        const at = route();
        fill(
          content,
          await load(at).then(
            (latest) => body(latest, at.params),
            (error) => empty(error.message),
          ),
        );
        drawTabs();
      }
      loading = false;
    }
    return h(".story", h(".controls", controls(data, params, set)), content);
  }
  return { load, draw };
}

export function slider({ at, last }, set) {
  if (!last) return null;
  const said = (chapter) => (chapter ? _("As of chapter {chapter}", { chapter }) : _("Before chapter 1"));
  const output = h("span", said(at));
  const oninput = ({ target: { valueAsNumber: chapter } }) => {
    output.textContent = said(chapter);
    set({ at: chapter === last ? null : chapter });
  };
  return h(
    "label.slider",
    output,
    h("input", { id: "slider", type: "range", min: 0, max: last, value: `${at}`, oninput }),
  );
}

export function finder(name, params, set, placeholder, more = {}) {
  let timer;
  const later = ({ target, isComposing }) => {
    clearTimeout(timer);
    if (!isComposing)
      timer = setTimeout(() => target.isConnected && set({ [name]: target.value.trim() }), TYPING_MILLISECONDS);
  };
  const attributes = {
    id: "finder",
    type: "search",
    maxlength: 200,
    placeholder,
    "aria-label": placeholder,
    autocomplete: "off",
  };
  return h("input", { ...attributes, value: params[name] ?? "", oninput: later, oncompositionend: later, ...more });
}

/** The author's own change is no step of a chapter. It holds from one, which may not be written yet. */
export const isByHand = (row) => row.ref.startsWith("a") && !row.paragraph;

export function whenOf(row) {
  if (!isByHand(row)) return _("Chapter {number}", { number: row.chapter });
  return row.chapter > 1 ? _("Set by you after chapter {number}", { number: row.chapter - 1 }) : _("Set by you");
}

/** For a page of open entries, when there are only closed ones. */
export const allClosed = (said) => empty(said, h("a", { href: linkWith({ show: "all" }) }, _("Show the closed ones")));

export const filter = (name, names, values, params, set) =>
  segments(values, params[name] ?? values[0], names, (value) => set({ [name]: value }));
