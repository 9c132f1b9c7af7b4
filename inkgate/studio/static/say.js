// Two languages are in play: the page's, which the author can switch, and the book's.

import { h } from "./dom.js";
// The server writes this module from the catalogue and the vocabulary that the terminal uses too.
import { CHINESE, TERMS } from "./catalogue.js";

export const languages = { page: "en", book: "en" };
export const tagOf = (language) => (language === "zh" ? "zh-CN" : "en");

/** Of a pair [English, Chinese], the one that the page is in. */
export const pick = (pair) => pair[languages.page === "zh" ? 1 : 0];

const translated = (id) => (languages.page === "zh" ? CHINESE[id] : undefined);
const filled = (message, values) => message.replace(/\{(\w+)\}/g, (place, name) => values[name]);

/** A message in the page's language. These three are as in schemas/words.py, and `make messages` gathers their uses. */
export const _ = (message, values) => filled(translated(message) ?? message, values);
export const pgettext = (context, message, values) => filled(translated(`${context}\x04${message}`) ?? message, values);
export const ngettext = (one, many, count, values) =>
  filled(translated(one) ?? (count === 1 ? one : many), { ...values, count });

/** What an author reads for a code word, such as the "part_paid" of the group "status". */
export const term = (group, code) => pick(TERMS[group][code] ?? [code, code]);
export const terms = (group) => Object.fromEntries(Object.keys(TERMS[group]).map((code) => [code, term(group, code)]));

/** The same for a label that a finding cites, such as "beat-2". */
export const labelName = (label) =>
  label.replace(/^([a-z]+)-?/, (whole, name) => (name in TERMS.contract ? `${term("contract", name)} ` : whole)).trim();

export const sentences = (...said) => said.filter(Boolean).join(pick([" ", ""]));
export const commaList = (items) => items.join(pick([", ", "、"]));

export const figure = (number) => Math.round(number).toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const cachedShare = (spent) => spent.cached_tokens / Math.max(1, spent.input_tokens);
export const money = (cost) => cost.toFixed(cost < 1 ? 3 : 2);

export const when = (at) => new Date(at).toLocaleString(tagOf(languages.page), { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 90 ? _("{minutes} min", { minutes }) : _("{hours} h", { hours: Math.round(minutes / 6) / 10 });
}

export function nameOf(target) {
  if (/^\d+$/.test(target)) return _("Chapter {number}", { number: target });
  const [level, number] = target.split("-");
  return {
    idea: _("The idea"),
    project: _("The book’s plan"),
    volume: _("Volume {number}", { number }),
    arc: _("Arc {number}", { number }),
    question: _("Your question"),
    reading: _("Reading the book through"),
  }[level];
}

/** A chapter's title without the number that its heading may begin with. */
export const bareTitle = (title) =>
  (title ?? "").replace(/^(?:chapter\s+\d+|第\s*[\d零〇一二三四五六七八九十百千两]+\s*章|\d+$)[\s:：.、]*/i, "");

/** An element for the book's own words, which are set by the rules of the book's language. */
export function inBook(selector, ...parts) {
  const element = h(selector, ...parts);
  element.lang = tagOf(languages.book);
  return element;
}
