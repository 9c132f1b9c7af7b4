// Importing a manuscript: choosing it, checking how it was split, and taking it in. On the shelf, it makes a new book.

import { get, post } from "../api.js";
import { h, joined } from "../dom.js";
import { form } from "../forms.js";
import { isRunning, jobAt, jobPanel } from "../jobs.js";
import { _, commaList, figure, languages, ngettext, pick, tagOf } from "../say.js";
import { bookAddress, onShelf } from "../addresses.js";
import { go, link, troubleOf } from "../stage.js";
import { heading, pager } from "../widgets.js";
import { labelled, labels } from "./labels.js";

const LISTED = 30;
const ENCODINGS = ["utf-8", "gb18030", "big5", "utf-16", "cp1252", "mac-roman", "shift_jis"];
const SWITCHES = ["keep_notices", "append", "as_chapters"];
let latest = null;

export async function load({ params: { page, ...source } }) {
  if (source.upload) return { source, ...(await previewOf(source)) };
  latest = null;
  return { job: onShelf ? null : await jobAt("import") };
}

/** Splitting a manuscript takes seconds, so it is done again only when the author has corrected something. */
async function previewOf(source) {
  const asked = { ...source, language: languages.page };
  if (latest?.asked === JSON.stringify(asked)) return latest.answer;
  try {
    latest = { asked: JSON.stringify(asked), answer: { preview: await get("import/preview", asked) } };
    return latest.answer;
  } catch ({ message, command }) {
    return { refusal: { message: labelled(message), command } };
  }
}

export function draw({ source, preview, refusal, job }, { params }) {
  if (!source)
    return h(
      ".column.transfer",
      heading(null, h("h1", _("Import a manuscript"))),
      jobPanel(job, _("Importing…"), imported),
      !isRunning(job) && choosing(),
    );
  return h(
    ".column.transfer",
    heading(_("Import"), h("h1", preview?.name ?? _("It could not be read")), preview && summary(preview)),
    refusal && h(".trouble", { role: "alert" }, troubleOf(refusal)),
    preview?.warnings.map((warning) => h(".notice", h("p", labelled(warning)))),
    preview?.like_an_outline && likeAnOutline(),
    corrections(source, preview),
    preview && [approval(source, preview), contents(preview, Number(params.page) || 0)],
    h("p.actions", h("a", { href: link("import") }, _("Choose another file"))),
  );
}

function choosing() {
  function run({ files, folder }) {
    if (!files === !folder) throw new Error(_("Choose files or a folder: one of the two."));
    go(link("import", { upload: files || folder }));
  }
  return h(
    "section",
    h("h2.rule", onShelf ? _("As a new book") : _("Add to this book")),
    form({
      memory: "import",
      intro: h("p.quiet", _("Text, Markdown, Word or EPUB. You see how it is split into chapters before anything changes.")),
      fields: [
        { name: "files", type: "file", multiple: true, label: _("One file, or one for each chapter") },
        { name: "folder", type: "file", folder: true, label: _("Or a folder of chapters") },
      ],
      confirm: _("Preview"),
      run,
    }),
  );
}

function summary({ chapters: entries, volumes, unit, encoding }) {
  const count = entries.filter((entry) => entry.kind === "chapter").length;
  return h(
    "p.quiet",
    joined([
      ngettext("{count} chapter", "{count} chapters", count),
      entries.length > count && ngettext("{count} extra", "{count} extras", entries.length - count),
      volumes.length > 0 && ngettext("{count} volume", "{count} volumes", volumes.length),
      `${figure(entries.reduce((sum, entry) => sum + entry.length, 0))} ${pick(unit)}`,
      encoding,
    ]),
  );
}

const likeAnOutline = () =>
  h(
    ".notice",
    h("p", _("This reads like an outline, and not like finished chapters.")),
    !onShelf && h("a.button", { href: link("outline") }, _("Use it as the plan")),
  );

function corrections(source, preview) {
  const field = (name, more) => ({ name, label: labels()[name], value: source[name], ...more });
  const encodings = [["", _("Recognise it")], ...ENCODINGS.map((name) => [name, name])];
  const corrected = Object.keys(source).length > 1;
  const run = (values) => {
    const unticked = SWITCHES.filter((name) => !values[name]).map((name) => [name, null]);
    go(link("import", { upload: source.upload, ...values, ...Object.fromEntries(unticked) }));
  };
  return h(
    "details",
    { id: "corrections", open: !preview || corrected || Boolean(preview.like_an_outline) },
    h("summary", _("Correct how it is read")),
    form({
      memory: `import.${source.upload}`,
      fields: [
        field("pattern", { half: true, hint: _("Such as: Day \\d+ (where \\d+ stands for a number)") }),
        field("encoding", { half: true, options: encodings }),
        field("keep_notices", { type: "check" }),
        !onShelf && field("append", { type: "check", hint: _("However its own chapters are numbered.") }),
        (preview?.like_an_outline || source.as_chapters) && field("as_chapters", { type: "check" }),
      ],
      confirm: _("Preview again"),
      run,
    }),
  );
}

function approval(source, preview) {
  if (preview.like_an_outline === "surely") return null;
  const adds = preview.new;
  const approved = { ...source, new: adds };
  async function intoThisBook() {
    latest = null;
    await post("import", approved);
    go(link("import"));
  }
  async function intoANewBook({ project_title }) {
    const { key } = await post("shelf/new", { project_title, language: tagOf(preview.language) });
    await post(`../../books/${key}/api/import`, approved);
    location.assign(bookAddress(key, "import"));
  }
  return h(
    "section.batch",
    form({
      memory: `import.${source.upload}.title`,
      intro: h("p", adds.length ? adding(adds[0], adds.length) : _("The book has all of these chapters already.")),
      fields: [onShelf && { name: "project_title", value: preview.name, required: true }],
      confirm: _("Import"),
      run: onShelf ? intoANewBook : intoThisBook,
    }),
  );
}

const adding = (first, count) =>
  ngettext(
    "It would add chapter {first}, as settled text. No model is called.",
    "It would add chapters {first}–{last}, as settled text. No model is called.",
    count,
    { first, last: first + count - 1 },
  );

function contents({ chapters: entries, volumes, language, new: adds }, asked) {
  const page = Math.max(0, Math.min(asked, Math.ceil(entries.length / LISTED) - 1));
  const lang = tagOf(language);
  const row = (entry, place, rows) => [
    entry.volume && entry.volume !== rows[place - 1]?.volume && volumeRow(volumes[entry.volume - 1].heading, lang),
    h(
      "tr",
      h("td.numeral", entry.chapter ?? "+"),
      h("td", { lang }, entry.heading),
      h(
        "td.quiet",
        commaList(
          [
            entry.file ? `${entry.file}:${entry.line}` : _("line {line}", { line: entry.line }),
            entry.chapter && !(entry.chapter >= adds[0]) && _("in the book already"),
          ].filter(Boolean),
        ),
      ),
      h("td.quiet", figure(entry.length)),
    ),
  ];
  const head = [_("Chapter"), _("Heading"), _("Found at"), _("Length")].map((name) => h("th.label", name));
  return [
    h("table", h("thead", h("tr", head)), h("tbody", entries.slice(page * LISTED, (page + 1) * LISTED).map(row))),
    pager({ page, size: LISTED, total: entries.length }),
  ];
}

const volumeRow = (name, lang) => h("tr", h("th", { colspan: 4, scope: "colgroup", lang }, name));

const imported = ({ count, first, source }) =>
  count
    ? [
        h(
          "p",
          ngettext("Chapter {first} is imported.", "Chapters {first}–{last} are imported.", count, {
            first,
            last: first + count - 1,
          }),
          " ",
          h("a", { href: link("chapters") }, _("Contents")),
        ),
        h("p.quiet", _("The source, and anything set aside, is kept in the book’s folder:"), " ", h("code", source)),
        h("p", _("Have a model read it through, so that new chapters can follow its facts and its style.")),
        h("p", h("a.button.primary", { href: link("extract") }, _("See what that costs"))),
      ]
    : h("p", _("The book has all of these chapters already."));
