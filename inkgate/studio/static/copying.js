// Text that is meant for somewhere else.

import { h } from "./dom.js";
import { _, inBook } from "./say.js";
import { button } from "./widgets.js";

export function copyable(text, name, ...actions) {
  const box = inBook("textarea.copyable", { readonly: true, value: text, "aria-label": name });
  const said = h("span.quiet", { role: "status" });
  async function copy() {
    box.select();
    try {
      await navigator.clipboard.writeText(text);
      said.textContent = _("Copied.");
    } catch {
      said.textContent = _("The browser would not copy it. It is selected: copy it yourself.");
    }
  }
  return h("section", box, h(".actions", button(_("Copy"), copy, { kind: "primary" }), actions, said));
}
