// A chapter's contract as a form.

import { linesOf } from "./forms.js";
import { _ } from "./say.js";

const LINES = ["cast", "beats", "required_changes", "forbidden_changes"];

export function contractFields(contract) {
  const field = (name, more) =>
    LINES.includes(name)
      ? { name, type: "text", value: contract[name].join("\n"), hint: _("One to a line.") }
      : { name, value: contract[name], required: !["title", "whats_new"].includes(name), ...more };
  return [
    ...["title", "viewpoint", "time", "location"].map((name) =>
      field(name, { half: ["title", "viewpoint"].includes(name) }),
    ),
    ...["objective", "whats_new", "beats", "exit_state", "required_changes", "forbidden_changes", "cast"].map((name) =>
      field(name, { type: "text" }),
    ),
  ];
}

/** What was typed, as the contract has it. */
export const contractChanges = (changes) =>
  Object.fromEntries(
    Object.entries(changes).map(([name, typed]) => [name, LINES.includes(name) ? linesOf(typed) : typed]),
  );
