// Messages are shared with the terminal. Where one names a command, a page names the control or the page that does it.

import { _ } from "./say.js";
import { placeFor } from "./sections.js";

const controls = () => ({
  sync: _("Take in my edits"),
  cancel: _("Stop"),
  repair: _("Repair"),
  retry: _("Write it afresh"),
  restore: _("Bring back the last version"),
  batch: _("Start a batch"),
  resume: _("Resume"),
  continue: _("Go on"),
  confirm: _("Confirm"),
  approve: _("Approve…"),
  resolve: _("Reports"),
});

export const inPageWords = (message) =>
  message.replace(/`(?:inkgate )?(([a-z]+)(?: [^`]*)?)`/g, (whole, command, verb) => {
    const label = Object.hasOwn(controls(), verb) ? controls()[verb] : placeFor(`inkgate ${command}`)?.name;
    return label ? _("“{label}”", { label }) : whole;
  });
