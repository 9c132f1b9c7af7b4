// Two languages are in play: the page's, which the author can switch, and the book's.

import { h } from "./dom.js";
import { WORDS } from "./words.js";

export const languages = { page: "en", book: "en" };
export const tagOf = (language) => (language === "zh" ? "zh-CN" : "en");

/** Of a pair [English, Chinese], the one that the page is in. */
export const pick = (pair) => pair[languages.page === "zh" ? 1 : 0];

/** "{0}" stands for the first value, and "{0|cat|cats}" for the word that agrees with it. */
export function t(key, ...values) {
  if (!Object.hasOwn(WORDS, key)) return key.slice(key.indexOf(".") + 1);
  return pick(WORDS[key]).replace(/\{(\d)(?:\|(.*?)\|(.*?))?\}/g, (_, place, one, many) =>
    one === undefined ? values[place] : values[place] === 1 ? one : many,
  );
}

export const figure = (number) => Math.round(number).toLocaleString("en");
export const money = (cost) => cost.toFixed(cost < 1 ? 3 : 2);

export function duration(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 90 ? t("minutes", minutes) : t("hours", Math.round(minutes / 6) / 10);
}

export function nameOf(target) {
  if (/^\d+$/.test(target)) return t("chapter", target);
  const [level, number] = target.split("-");
  return t(`plan.${level}`, number);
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
