// The author's guests: who is invited, what each can read, and the votes that approval needs.

import { get } from "../api.js";
import { copying } from "../copying.js";
import { h, joined } from "../dom.js";
import { ask, form, numberOf, optionsOf } from "../forms.js";
import { _, languages, ngettext, pgettext, sentences, tagOf } from "../say.js";
import { button, empty, heading, modal, send, stop, toast } from "../widgets.js";

const roleNames = () => ({ reader: pgettext("guest", "reader"), editor: pgettext("guest", "editor") });
const dayOf = (at) => new Date(at).toLocaleDateString(tagOf(languages.page), { dateStyle: "medium" });

export const load = () => get("readers");

export function draw(readers) {
  const { guests, studio } = readers;
  return h(
    ".column.readers",
    heading(
      null,
      h("h1", _("Readers")),
      h("p.lead", _("Each guest has a link of their own, and sees only the chapters that you share with them.")),
      h("p", button(_("Invite someone"), () => invite(readers), { kind: "primary" })),
    ),
    reach(studio),
    guests.length ? guests.map((guest, place) => row(readers, guest, place)) : empty(_("Nobody is invited yet.")),
    h("h2.rule", _("Votes")),
    votes(readers),
  );
}

/** What must be so for a link to work. */
function reach({ running, public: isPublic }) {
  const words = !running
    ? _("No link works now: the studio is open to the network without encryption, so it lets no guest in.")
    : !isPublic && _("For now, links open on this computer only.");
  const how = _("To let guests in from elsewhere, start the studio with HTTPS, as the manual’s page on readers shows.");
  return words && h(".notice", h("p", sentences(words, how)));
}

function row(readers, guest, place) {
  const { name, role, state, chapters, to_come: toCome, expires_at: expires } = guest;
  const lasts = {
    active: expires ? _("until {day}", { day: dayOf(expires) }) : _("no expiry"),
    expired: expires && _("expired on {day}", { day: dayOf(expires) }),
    revoked: _("revoked"),
  }[state];
  const shared = [
    chapters && _("Shared chapters: {chapters}.", { chapters }),
    toCome ? _("The chapters to come are shared.") : !chapters && _("No chapter is shared yet."),
    guest.options && role === "reader" && _("They see the titles and pitches of options."),
  ];
  return h(
    "article.invited",
    { ...stop(`guest-${place}`), class: state },
    h("header", h("h2", name), h("span.quiet", joined([roleNames()[role], lasts]))),
    state === "active" && h("p", sentences(...shared)),
    h(
      ".actions.small",
      state === "active" && button(_("Choose chapters"), () => choose(readers, guest)),
      button(_("New link"), () => renew(readers, guest)),
      state !== "revoked" && button(_("Revoke"), () => revoke(guest)),
    ),
  );
}

const daysField = (value) => ({
  name: "days",
  type: "number",
  label: _("Days until the link expires"),
  hint: _("With 0, it never does."),
  min: 0,
  value,
  required: true,
});

const sharingFields = ({ role, chapters, to_come: toCome, options }) => [
  {
    name: "chapters",
    label: _("Chapters to share"),
    hint: _("Such as 1-3, 5. They can read one once it is settled or waits for your approval."),
    value: chapters,
  },
  { name: "to_come", type: "check", label: _("And all the chapters to come"), value: toCome },
  role !== "editor" && {
    name: "options",
    type: "check",
    label: _("Let a reader vote between options"),
    hint: _("They see each option’s title and pitch, which may give away what comes next."),
    value: options,
  },
];

function invite({ days, numbering }) {
  const roles = { reader: _("Reader: reads, comments and votes"), editor: _("Editor: also sees findings and options") };
  ask(_("Invite someone"), {
    memory: "invite",
    fields: [
      { name: "name", label: _("Their name"), hint: _("Other guests see it beside their comments."), required: true },
      { name: "role", label: _("Role"), options: optionsOf(roles), value: "reader" },
      ...sharingFields({}),
      daysField(days),
    ],
    confirm: _("Make the link"),
    run: (typed) => send("readers/invite", { ...typed, days: numberOf(typed.days), numbering }, showLink),
  });
}

function choose({ numbering }, guest) {
  ask(_("Chapters for {name}", guest), {
    memory: `share.${guest.name}`,
    fields: sharingFields(guest),
    confirm: _("Save"),
    run: (typed) => send("readers/share", { ...typed, names: [guest.name], how: "only", numbering }),
  });
}

function renew({ days }, { name, chapters, to_come: toCome }) {
  ask(_("A new link for {name}", { name }), {
    memory: `renew.${name}`,
    intro: sentences(
      _("The old link will not work again."),
      chapters && _("Shared chapters: {chapters}.", { chapters }),
      toCome && _("The chapters to come are shared."),
    ),
    fields: [daysField(days)],
    confirm: _("Make the link"),
    run: (typed) => send("readers/renew", { name, days: numberOf(typed.days) }, showLink),
  });
}

function revoke({ name }) {
  ask(_("Revoke the link of {name}", { name }), {
    memory: `revoke.${name}`,
    intro: _("It stops working at once. Their comments stay, and their votes no longer count."),
    confirm: _("Revoke"),
    run: () => send("readers/revoke", { name }),
  });
}

function showLink({ guest, url, studio }) {
  const field = h("input", { value: url, readonly: true, onfocus: () => field.select() });
  modal(
    _("The link for {name}", guest),
    h(
      "section",
      h("label.field", h("span", _("Send this link to {name} alone. It is shown only this once.", guest)), field),
    ),
    h("section.actions.copying", copying(_("Copy the link"), field)),
    h("section", reach(studio) || h("p.quiet", _("It works while the studio is running."))),
  );
}

function votes({ votes: required, guests }) {
  const active = guests.filter(({ state }) => state === "active").length;
  const said = (count) =>
    count
      ? ngettext("Approval now needs {count} vote in favour.", "Approval now needs {count} votes in favour.", count)
      : _("Approval needs no votes.");
  return form({
    memory: "votes",
    fields: [
      {
        name: "votes",
        type: "number",
        label: _("Votes in favour that a chapter needs before approval"),
        hint: _("With 0, none. Votes approve nothing by themselves: you still decide."),
        min: 0,
        value: required,
        required: true,
      },
    ],
    outro: required > active && h("p.warning", _("That is more votes than you have guests, so chapters will wait.")),
    confirm: _("Save"),
    async run(typed, changes, forget) {
      const count = numberOf(typed.votes);
      await send("readers/votes", { votes: count }, forget);
      toast(said(count));
    },
  });
}
