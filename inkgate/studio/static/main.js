// Starting the page, and listening for changes to the book.

import { get } from "./api.js";
import { keepFor } from "./kept.js";
import "./keys.js";
import { drawMasthead } from "./masthead.js";
import { languages } from "./say.js";
import { announce, route, show } from "./stage.js";

const PULSE_MILLISECONDS = 1000;
let book = null;
let drawn = null;

async function look(why) {
  const before = book;
  book = await get("book");
  keepFor(book.key);
  languages.book = book.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
  if (!book.exists && !book.shelf && route().name !== "setup") history.replaceState(null, "", "#/setup");
  if (before?.title !== book.title || before?.language !== book.language) drawMasthead(book);
  if (before && before.language !== book.language) await show("again");
  const { pulse } = book;
  if (pulse !== drawn && (await show(why))) drawn = pulse;
}

async function listen(why) {
  try {
    if (!document.hidden || !book) await look(why);
  } catch (error) {
    announce(error.message);
    drawn = null;
  }
  setTimeout(listen, PULSE_MILLISECONDS, "pulse");
}

addEventListener("hashchange", () => {
  if (book) drawMasthead(book);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show("moved");
});
listen("moved");
