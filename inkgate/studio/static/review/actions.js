// Everything else that can be done to a chapter: the menu behind “More…”.

import { get } from "../api.js";
import { contractChanges, contractFields } from "../contract_fields.js";
import { h } from "../dom.js";
import { ask, optionsOf, reason } from "../forms.js";
import { needsDecision } from "../progress.js";
import { _, nameOf } from "../say.js";
import { go, link } from "../stage.js";
import { button, modal, send, toast } from "../widgets.js";
import { breaks, decide } from "./decisions.js";
import { laidOut } from "./diff.js";
import { mayRevise, revise } from "./revising.js";

/** In the menu's order. One with no `open` of its own asks for a reason, and is sent as the decision of its name. */
function actions(view) {
  const { chapter, reopened, hash } = view;
  const [settled, resting] = [view.state === "settled", needsDecision(view)];
  return {
    revision: {
      name: _("Ask for a revision"),
      hint: _("The editor revises from your notes, and the result is checked."),
      offered: hash && mayRevise(view),
      open: () => revise(view),
    },
    review: {
      name: _("Check again"),
      hint: _("Against the contract, set-up and canon as they are now."),
      offered: hash && !(settled && view.edited),
    },
    contract: {
      name: _("Edit the contract"),
      hint: _("What the chapter must do. The text is checked against it again."),
      offered: view.contract_fields,
      open: (about) => editContract(view, about),
    },
    retry: {
      name: _("Write it afresh"),
      hint: _("A new draft. This one is kept."),
      offered: view.contract || hash,
      fields: [
        {
          name: "stage",
          value: "S0",
          options: optionsOf({ options: _("New directions"), S0: _("The same contract") }),
        },
      ],
    },
    impact: {
      name: _("What a rewrite would break"),
      hint: _("The later sentences that rely on this chapter."),
      offered: settled || reopened,
      open: () => go(link("impact", { chapter })),
    },
    restore: {
      name: _("Bring back the last version"),
      hint: _("Gives up a rewrite or an edit. Both versions are kept."),
      offered: reopened || view.replaced,
      open: (about) => restore(view, about),
    },
    defer: { name: _("Defer"), hint: _("It waits, and spends nothing."), offered: resting && !view.deferred },
    cancel: {
      name: _("Stop"),
      hint: _("What is done is kept, and you can take it up again."),
      offered: !settled && !resting && !view.cancelled,
      run: ({ why }) => send("cancel", { target: chapter, why }),
    },
    reject: {
      name: _("Reject the chapter"),
      hint: _("It is set aside, and the planner is told why."),
      offered: hash && resting && !reopened && !view.offered,
      run: ({ why }) => decide(view, { kind: "reject", why }, () => go(link("inbox"))),
    },
  };
}

export function act(view, kind) {
  const action = actions(view)[kind];
  const { name, hint, fields = [], run = (values) => decide(view, { kind, ...values }) } = action;
  if (action.open) return action.open(action);
  const memory = `${kind}.${view.identity}`;
  return ask(name, { memory, version: view.hash, intro: hint, fields: [...fields, reason()], run });
}

export function more(view) {
  const item = ([kind, { name, hint, offered }]) => {
    const choose = () => {
      dialog.close();
      return act(view, kind);
    };
    return Boolean(offered) && button([h("b", name), h("span.quiet", hint)], choose);
  };
  const dialog = modal(nameOf(view.chapter), h(".menu", Object.entries(actions(view)).map(item)));
}

function editContract({ chapter, identity, contract_fields: { seen, values } }, { name, hint }) {
  ask(name, {
    memory: `contract.${identity}`,
    version: seen,
    intro: hint,
    fields: contractFields(values),
    confirm: _("Save and check"),
    run: (_values, changes) =>
      Object.keys(changes).length > 0 && send(`review/${chapter}/contract`, { seen, fields: contractChanges(changes) }),
  });
}

async function restore({ chapter, identity, snapshot }, { name, hint }) {
  const back = await get(`review/${chapter}/restoration`);
  const done = () => toast(_("Chapter {chapter} has its earlier version again.", { chapter }));
  ask(name, {
    memory: `restore.${identity}`,
    intro: h(".effect", h("p", hint), h(".diff", laidOut(back.paragraphs)), breaks(back)),
    fields: [reason({ type: "line" })],
    run: ({ why }) => send(`review/${chapter}/restore`, { snapshot, version: back.version, why }, done),
  });
}
