// A batch in the inbox: starting one, its progress, and steering it.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { ask, numberOf } from "../forms.js";
import { inTemporal } from "../progress.js";
import { _, cachedShare, duration, figure, inBook, money, percent } from "../say.js";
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

export function startBatch(first) {
  const outro = h("p.estimate");
  let latest = null;
  async function watch({ chapters }) {
    if (chapters === latest) return;
    latest = chapters;
    const expected = await get("batch/estimate", { chapters }).catch(() => null);
    if (chapters !== latest) return;
    const sums = expected && [
      _("chapters {first}–{last}", { first, last: first + expected.chapters - 1 }),
      ...costOf(expected.tokens, expected.cached_share, expected.cost),
      expected.seconds && duration(expected.seconds),
      expected.unpriced.length && _("no price is set for some models"),
    ];
    outro.textContent = sums ? _("Estimate: {sums}", { sums: joined(sums).join("") }) : "";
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
        hint: _("Only those with no split and no blocking finding. The approval is recorded as yours."),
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

export function batchCard(batch) {
  const { first, last, written, settled, state, spent } = batch;
  const size = last - first + 1;
  const tell = (what, body, taken) => send(`batch/${what}`, { batch: batch.id, ...body }, taken);
  const steer = () =>
    ask(_("Steer"), {
      memory: "steer",
      fields: [
        { name: "note", type: "text", required: true, placeholder: _("Slow down; bring the sister back.") },
        { name: "chapters", label: _("For how many chapters"), type: "number", value: 5, required: true, half: true },
      ],
      run: ({ note, chapters }) =>
        tell("steer", { note, chapters: Number(chapters) }, (given) =>
          toast(_("The note holds for chapters {first}–{last}.", { first: given.first, last: given.last })),
        ),
    });
  const raise = () =>
    ask(_("Raise the limit"), { memory: "raise", fields: LIMITS, run: (values) => tell("resume", limitsOf(values)) });
  const end = () =>
    ask(_("Cancel the batch"), {
      memory: "end",
      intro: _("The chapters that it has written still wait for you."),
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
    batch.detail && state !== "cancelled" && inBook("p", batch.detail),
    batch.unseen.map((line) => inBook("p.quiet.unseen", line)),
    !["finished", "cancelled"].includes(state) &&
      h(
        ".actions",
        batch.waiting_for === "budget" && button(_("Raise the limit"), raise, { kind: "primary" }),
        ["paused", "stale"].includes(state) && button(_("Resume"), () => tell("resume"), { kind: "primary" }),
        button(_("Steer"), steer),
        state !== "paused" && button(_("Pause"), () => tell("pause")),
        button(_("Cancel the batch"), end, { kind: "bare" }),
      ),
  );
}
