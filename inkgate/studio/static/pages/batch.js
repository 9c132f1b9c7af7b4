// A batch in the inbox: starting one, its progress, and steering it.

import { get } from "../api.js";
import { inPageWords } from "../commands.js";
import { fill, h, joined } from "../dom.js";
import { ask, numberOf } from "../forms.js";
import { inTemporal } from "../progress.js";
import { _, cachedShare, duration, figure, inBook, money, nameOf, percent, pick } from "../say.js";
import { button, send, toast } from "../widgets.js";

const stateNames = () => ({
  running: _("Running"),
  waiting: _("Waiting"),
  stale: _("Stopped"),
  paused: _("Paused"),
  cancelled: _("Cancelled"),
  finished: _("Finished"),
});

const LIMITS = [
  { name: "max_tokens", type: "number", half: true },
  { name: "max_cost", type: "number", min: 0.0001, step: "any", half: true },
];
const limitsOf = (values) => ({ max_tokens: numberOf(values.max_tokens), max_cost: numberOf(values.max_cost) });
const costOf = (tokens, cached, cost) => [
  _("{amount} tokens", { amount: figure(tokens) }),
  cached > 0 && _("{share} of the input cached", { share: percent(cached) }),
  cost != null && _("costing {cost}", { cost: money(cost) }),
];

function foreseen({ first, last, estimate, warnings }) {
  const sums = [
    first === last ? _("Chapter {number}", { number: first }) : _("chapters {first}–{last}", { first, last }),
    ...costOf(estimate.tokens, estimate.cached_share, estimate.cost),
    estimate.seconds && duration(estimate.seconds),
    estimate.unpriced.length && _("no price is set for some models"),
  ];
  return [
    warnings.map((words) => h("p.notice", pick(words))),
    h("p", _("Estimate: {sums}", { sums: joined(sums).join("") })),
  ];
}

export function startBatch(first) {
  const outro = h(".estimate", { "aria-live": "polite" });
  let latest = null;
  async function watch({ chapters, ahead, approve_clean }) {
    const asked = JSON.stringify([chapters, ahead, approve_clean]);
    if (asked === latest) return;
    latest = asked;
    const outlook = await get("batch/estimate", { chapters, ahead, approve_clean }).catch(() => null);
    if (asked === latest) fill(outro, outlook && foreseen(outlook));
  }
  ask(_("Start a batch"), {
    memory: "batch",
    intro: _("Writes the next chapters unattended, taking the planner’s recommendations."),
    fields: [
      { name: "chapters", type: "number", value: 10, max: 100000, required: true, half: true },
      { name: "ahead", type: "number", value: 10, max: 100, required: true, half: true },
      ...LIMITS,
      {
        name: "approve_clean",
        type: "check",
        hint: _("Only those on which the reviewers agree and find nothing serious. The approval is recorded as yours."),
      },
    ],
    outro,
    watch,
    run: ({ chapters, ahead, approve_clean, ...limits }) =>
      send("batch/start", {
        first,
        chapters: Number(chapters),
        ahead: Number(ahead),
        approve_clean,
        ...limitsOf(limits),
      }),
  });
}

export function batchCard(batch, steerable) {
  const { first, last, written, settled, state, spent } = batch;
  const size = last - first + 1;
  const tell = (what, body, taken) => send(`batch/${what}`, { batch: batch.id, ...body }, taken);
  const steer = () =>
    ask(_("Steer"), {
      memory: `steer.${batch.id}`,
      intro: _("A note can reach chapters {first}–{last} of this batch.", steerable),
      fields: [
        { name: "note", type: "text", required: true, placeholder: _("Slow down; bring the sister back.") },
        {
          name: "chapters",
          label: _("For how many chapters"),
          type: "number",
          value: Math.min(5, steerable.last - steerable.first + 1),
          required: true,
          half: true,
        },
      ],
      run: ({ note, chapters }) =>
        tell("steer", { note, chapters: Number(chapters) }, (given) =>
          toast(_("The note holds for chapters {first}–{last}.", { first: given.first, last: given.last })),
        ),
    });
  // The work that has stopped is listed above, with its cause and the way on.
  const isStopped = ["model", "budget"].includes(batch.waiting_for);
  const end = () =>
    ask(_("Cancel the batch"), {
      memory: "end",
      intro: _("It stops the chapter in hand. What it has written, and any plan that waits for you, stay as they are."),
      run: () => tell("cancel"),
    });
  const bar = (kind, count) => h("span", { class: kind, style: { width: `${(100 * count) / size}%` } });
  return h(
    "section.batch",
    h(
      "header",
      h("h2", _("Batch of chapters {first}–{last}", { first, last })),
      h("span.label", stateNames()[state]),
      inTemporal(batch),
    ),
    h(".meter", bar("written", written), bar("settled", settled)),
    h(
      "p.quiet",
      joined([
        _("{written} of {total} written, {settled} settled", { written, total: size, settled }),
        ...costOf(spent.input_tokens + spent.output_tokens, cachedShare(spent), spent.cost),
        batch.seconds_left && _("about {left} left", { left: duration(batch.seconds_left) }),
      ]),
    ),
    isStopped
      ? h("p", _("{name} has stopped. The batch goes on when it does.", { name: nameOf(batch.at) }))
      : batch.detail && state !== "cancelled" && inBook("p", inPageWords(batch.detail)),
    batch.warning && inBook("p.warning", batch.warning),
    batch.unseen.map((line) => inBook("p.quiet.unseen", line)),
    !["finished", "cancelled"].includes(state) &&
      h(
        ".actions",
        ["paused", "stale"].includes(state) && button(_("Resume"), () => tell("resume"), { kind: "primary" }),
        steerable && button(_("Steer"), steer),
        state !== "paused" && button(_("Pause"), () => tell("pause")),
        button(_("Cancel the batch"), end, { kind: "bare" }),
      ),
  );
}
