// Text that is meant for somewhere else.

import { h } from "./dom.js";
import { _, inBook } from "./say.js";
import { button } from "./widgets.js";

/** A button that copies what is in a field, and the place where it says how that went. */
export function copying(label, field) {
  const said = h("span.quiet", { role: "status" });
  async function copy() {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      said.textContent = _("Copied.");
    } catch {
      said.textContent = _("The browser would not copy it. It is selected: copy it yourself.");
    }
  }
  return [button(label, copy, { kind: "primary" }), said];
}

export function copyable(text, name, ...actions) {
  const box = inBook("textarea.copyable", { readonly: true, value: text, "aria-label": name });
  const [copy, said] = copying(_("Copy"), box);
  return h("section", box, h(".actions", copy, actions, said));
}
