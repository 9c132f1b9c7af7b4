// The controls that pages share.

import { post } from "./api.js";
import { inPageWords } from "./commands.js";
import { h } from "./dom.js";
import { _, pick } from "./say.js";
import { commandOf, linkWith, show } from "./stage.js";

const NOTICE_MILLISECONDS = 6000;
const DOUBLE_CLICK = { milliseconds: 500, pixels: 5 };
let clicked = null;

/** The second half of a double click lands on whatever has taken the button's place, such as the next row's. */
function dropSecondClick(event) {
  if (!event.detail) return; // It came from a key.
  const [first, control] = [clicked, event.target.closest("button")];
  clicked = { control, at: event.timeStamp, x: event.clientX, y: event.clientY };
  if (!first?.control) return;
  // A touch screen does not count its taps.
  const tappedTwice =
    control !== first.control &&
    control?.textContent === first.control.textContent &&
    clicked.at - first.at < DOUBLE_CLICK.milliseconds &&
    Math.hypot(clicked.x - first.x, clicked.y - first.y) < DOUBLE_CLICK.pixels;
  if (event.detail === 1 && !tappedTwice) return;
  clicked.control = first.control;
  event.preventDefault();
  event.stopImmediatePropagation();
}
addEventListener("click", dropSecondClick, { capture: true });

export function toast(message, refusal) {
  const toasts = document.getElementById("toasts");
  const close = h("button.bare", { onclick: () => note.remove(), "aria-label": _("Close") }, "×");
  const said = h("div", h("p", message), refusal && commandOf(refusal));
  const note = h(".toast", { class: refusal && "refused", role: refusal && "alert" }, said, close);
  for (const old of toasts.querySelectorAll(".refused")) old.remove();
  toasts.append(note);
  if (!refusal) setTimeout(() => note.remove(), NOTICE_MILLISECONDS + 40 * message.length);
  return note;
}

/** Post a decision, pass on what the engine had to say, and show where that leaves the page. */
export async function send(path, body, taken = () => {}) {
  const answer = await post(path, body);
  for (const words of answer.told ?? []) toast(inPageWords(pick(words)));
  await taken(answer);
  await show("asked");
}

/** A button is busy until its work is done, so that a double click decides once. */
export async function whileBusy(control, work, refused = (error) => toast(error.message, error)) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    refused(error);
  } finally {
    control.removeAttribute("aria-busy");
  }
}

export function button(label, work, { kind, key, ...attributes } = {}) {
  const onclick = (event) => whileBusy(event.currentTarget, work);
  return h("button", { type: "button", class: kind, "data-key": key, onclick, ...attributes }, label);
}

export function modal(title, ...content) {
  const close = h("button.bare.close", { onclick: () => dialog.close(), "aria-label": _("Close") }, "×");
  const dialog = h("dialog", { onclose: () => dialog.remove(), "aria-label": title }, h("h2", title), content, close);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** One of a few values. `names` has what is shown for each. */
export function segments(values, chosen, names, choose, keys = []) {
  const buttons = values.map((value, place) => {
    const onclick = () => {
      buttons.forEach((other, at) => other.setAttribute("aria-pressed", at === place));
      choose(value);
    };
    const attributes = { type: "button", "aria-pressed": `${value === chosen}`, "data-key": keys[place], onclick };
    return h("button", attributes, value ? names[value] : _("All"));
  });
  return h(".segments", { role: "group" }, buttons);
}

export function tabs(entries, name) {
  const tab = ({ href, label, count, current }, place) =>
    h(
      "a",
      { href, "aria-current": current && "page", "data-key": `${place + 1}` },
      label,
      count > 0 && h("small", count),
    );
  return h("nav.tabs", { "aria-label": name }, entries.map(tab));
}

/** For a page of rows, with its `size` and `total`; or, where they are not counted, with whether there are `more`. */
export function pager({ page, size, total, more }, name = "page", [back, on] = [_("Previous"), _("Next")]) {
  const pages = total === undefined ? page + 1 + more : Math.ceil(total / size);
  function to(number, label, spoken) {
    const leads = number >= 0 && number < pages && number !== page;
    const way = leads ? { href: linkWith({ [name]: number }) } : { role: "link", "aria-disabled": "true" };
    return h("a", { ...way, "aria-label": spoken }, label);
  }
  const counted = total !== undefined;
  return (
    pages > 1 &&
    h(
      "nav.pager",
      counted && pages > 2 && to(0, "«", _("First page")),
      to(page - 1, back),
      h("span", counted ? `${page + 1} / ${pages}` : page + 1),
      to(page + 1, on),
      counted && pages > 2 && to(pages - 1, "»", _("Last page")),
    )
  );
}

export const stop = (id) => ({ id, "data-stop": true, tabindex: -1 });
export const empty = (...content) =>
  h(
    "section.empty",
    content.map((part) => (typeof part === "string" ? h("p", part) : part)),
  );
export const heading = (kicker, title, ...more) => h("header.heading", kicker && h("p.kicker", kicker), title, more);
