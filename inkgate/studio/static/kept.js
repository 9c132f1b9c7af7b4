// What the author has typed and not yet sent. It outlives a refusal, a reload, its tab and the studio itself.
//
// Each tab keeps its own, so that none writes over another's. What a closed tab left goes to the next that asks for it.

/** Settings, and notes that are finished, are the same in every tab. */
const SHARED = /^(prefers\.|notes\.(inserted)?\d+$)/;
const TAB = "inkgate:tab:";
const RELOAD_MILLISECONDS = 500;

let prefix = "";
let leftBehind = [];
const own = new Map();
const unstored = new Set();

/** A tab holds a lock for as long as it is open. A duplicated tab begins with its twin's name, and must take another. */
async function nameThisTab() {
  const hold = (name, options = {}) =>
    new Promise((held, failed) =>
      navigator.locks.request(TAB + name, options, () => new Promise(() => held(name))).catch(failed),
    );
  const signal = AbortSignal.timeout(RELOAD_MILLISECONDS);
  const name = await hold(sessionStorage[TAB] ?? crypto.randomUUID(), { signal }).catch(() =>
    hold(crypto.randomUUID()),
  );
  return (sessionStorage[TAB] = name);
}

async function lookForLeftovers() {
  const keys = Object.keys(localStorage);
  const open = new Set((await navigator.locks.query()).held.map(({ name }) => name));
  leftBehind = keys.filter((key) => !open.has(TAB + key.split("\t")[1]));
}

// These fail only where the browser's storage is turned off. What is typed then lasts as long as the page.
const tab = await nameThisTab().catch(() => "");
const look = () => lookForLeftovers().catch(() => {});
await look();
for (const event of ["focus", "hashchange"]) addEventListener(event, look);

const keyOf = (name) => (SHARED.test(name) ? prefix + name : `${prefix}${name}\t${tab}`);

export function keepFor(bookKey) {
  prefix = `inkgate:${bookKey}:`;
}

export function recall(name, otherwise = null) {
  const key = keyOf(name);
  if (unstored.has(key) || (own.has(key) && !SHARED.test(name))) return own.get(key) ?? otherwise;
  try {
    const left = leftBehind.filter((other) => other.split("\t")[0] === prefix + name);
    const found = [key, ...left].find((each) => each in localStorage);
    const value = found ? JSON.parse(localStorage[found]) : null;
    if (found && found !== key) {
      localStorage.removeItem(found);
      keep(name, value);
    }
    return value ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** To keep null is to forget. */
export function keep(name, value) {
  const key = keyOf(name);
  own.set(key, value);
  try {
    if (value == null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.add(key); // The browser's storage is full, or turned off.
  }
}

addEventListener("beforeunload", (event) => {
  if ([...unstored].some((key) => own.get(key) != null && !key.includes(":prefers."))) event.preventDefault();
});
