// The shelf: the author's books, and the ways to have another.

import { get, post } from "../api.js";
import { h, joined } from "../dom.js";
import { ask } from "../forms.js";
import { isRunning, jobAt, jobPanel } from "../jobs.js";
import { _, figure, languages, money, ngettext, pick, tagOf } from "../say.js";
import { link, show } from "../stage.js";
import { button, heading, pager, send, stop, toast } from "../widgets.js";
import { bookAddress } from "../addresses.js";

const LOOK_MILLISECONDS = 4000;
let nextLook = null;

export async function load({ params }) {
  clearTimeout(nextLook);
  nextLook = setTimeout(lookAgain, LOOK_MILLISECONDS);
  const [shelf, demo] = await Promise.all([get("shelf", params), jobAt("demo")]);
  return { ...shelf, demo };
}

/** The books have no one pulse, so the page asks again for as long as it is shown. */
function lookAgain() {
  if (!document.querySelector(".shelf")) return;
  nextLook = setTimeout(lookAgain, LOOK_MILLISECONDS);
  if (!document.hidden) show("pulse");
}

export function draw(shelf) {
  const { rows, here, demo, folder } = shelf;
  const beginHere = (label, kind) => h("a", { class: kind, href: bookAddress(here.key, "setup") }, label);
  return h(
    ".column.broad.shelf",
    heading(_("Shelf"), h("h1", rows.length ? _("My books") : _("Begin your first book"))),
    h(
      ".ways",
      way(_("New book"), _("Begin from a title and a premise."), () => beginBook(folder)),
      way(_("Import"), _("Bring in a manuscript that you have written."), () => (location.hash = link("import"))),
      way(_("Play the demo"), _("Three recorded chapters to explore. It needs no model."), playDemo, isRunning(demo)),
    ),
    jobPanel(demo, _("The demo is writing its three chapters…"), played),
    here?.empty &&
      h(
        ".notice",
        h("p", _("Inkgate was started in an empty folder:"), " ", h("code", here.root)),
        beginHere(_("Begin a book there"), "button"),
      ),
    !shelf.has_models &&
      h(
        ".notice",
        h("p", _("No model is set yet. Writing needs one; importing and the demo do not.")),
        h("a.button", { href: link("models") }, _("Choose a model")),
      ),
    rows.map(shelved),
    pager(shelf),
    h(
      "footer.actions",
      button(_("Add a book from a folder"), addFolder),
      here && !here.empty && beginHere(_("Begin a book in {folder}", { folder: here.root }), "quiet"),
    ),
  );
}

const way = (name, what, work, disabled) => button([h("b", name), h("small", what)], work, { disabled });

function shelved(book) {
  const { key, title, state, settled, spent, problem, waits } = book;
  const href = state !== "missing" && bookAddress(key, state === "damaged" ? "health" : "inbox");
  const sums = book.language && [
    ngettext("{count} chapter", "{count} chapters", settled),
    spent.calls > 0 && _("{amount} tokens", { amount: figure(spent.input_tokens + spent.output_tokens) }),
    spent.cost != null && _("costing {cost}", { cost: money(spent.cost) }),
  ];
  const name = { href, lang: book.language && tagOf(book.language), "data-key": href && "Enter" };
  return h(
    "article.shelved",
    { ...stop(`book-${key}`), "data-state": state },
    h("h2", h(href ? "a" : "span", name, title)),
    h("span.label", pick(book.said)),
    h(
      "div",
      h("p", problem ? pick(problem) : joined(waits.map((wait) => pick(wait.words)))),
      h("p.quiet", joined([...(sums || []), h("code", book.root)])),
    ),
    button(_("Forget"), () => forget(book), { kind: "bare", "aria-label": _("Forget {title}", { title }) }),
  );
}

const languageField = (label) => ({
  name: "language",
  label,
  half: true,
  value: tagOf(languages.page),
  options: [
    ["en", "English"],
    ["zh-CN", "中文"],
  ],
});

function beginBook(folder) {
  ask(_("New book"), {
    memory: "new-book",
    fields: [
      { name: "project_title", required: true, half: true },
      languageField(),
      { name: "premise", type: "text", placeholder: _("A tide clerk finds one name too many in her book.") },
    ],
    outro: h("p.quiet", _("The book will be made in"), " ", h("code", folder)),
    confirm: _("Make the book"),
    run: async (values) => location.assign(bookAddress((await post("shelf/new", values)).key, "setup")),
  });
}

function playDemo() {
  ask(_("Play the demo"), {
    memory: "demo",
    intro: _(
      "Three chapters go through the real checks, in a book of their own. The model’s replies and the author’s decisions are replayed from a recording, so nothing is spent. The first time, Inkgate downloads its engine.",
    ),
    fields: [languageField()],
    confirm: _("Play"),
    run: (values) => send("demo", values),
  });
}

const played = ({ key, title }) => [
  h("p", _("The demo has written three chapters of “{title}”.", { title })),
  h("p", h("a.button.primary", { href: bookAddress(key, "chapters") }, _("Explore it"))),
];

function addFolder() {
  const hint = _("The whole path of a book’s folder, or of a folder of books. Nothing is moved or copied.");
  const told = ({ added }) => toast(ngettext("{count} book is on the shelf.", "{count} books are on the shelf.", added));
  ask(_("Add a book from a folder"), {
    memory: "add-book",
    fields: [{ name: "folder", label: _("Folder"), required: true, hint }],
    confirm: _("Add"),
    run: (values) => send("shelf/add", values, told),
  });
}

function forget({ key, title, root }) {
  ask(_("Forget {title}", { title }), {
    memory: `forget.${key}`,
    intro: _("It leaves the shelf, and nothing is deleted. To have it back, add its folder: {root}", { root }),
    confirm: _("Forget"),
    run: () => send("shelf/forget", { key }),
  });
}
