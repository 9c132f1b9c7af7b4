// Whatever `.clamp` cuts short gets a button that opens it.

import { h } from "./dom.js";
import { _ } from "./say.js";

/** By their words, so that they stay open when the page is drawn again. */
const opened = new Set();

function offer(clamp) {
  const open = opened.has(clamp.textContent);
  clamp.classList.toggle("open", open);
  const onclick = () => {
    if (!opened.delete(clamp.textContent)) opened.add(clamp.textContent);
    offer(clamp);
  };
  const more = clamp.querySelector(".more") ?? h("button.more", { type: "button", onclick });
  if (!open && clamp.scrollHeight <= clamp.clientHeight + 2) return more.remove();
  // The label is drawn and not written, so that it is no part of the words.
  more.ariaLabel = open ? _("Show less") : _("Show all");
  more.ariaExpanded = open;
  if (!more.isConnected) clamp.append(more);
}

const sizes = new ResizeObserver((changes) =>
  requestAnimationFrame(() => changes.forEach(({ target }) => offer(target))),
);

export function watchClamps(page) {
  sizes.disconnect();
  for (const clamp of page.querySelectorAll(".clamp")) {
    clamp.classList.toggle("open", opened.has(clamp.textContent));
    sizes.observe(clamp);
  }
}
