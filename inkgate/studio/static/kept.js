// What the author has typed and not yet sent. It outlives a refusal, a reload and the studio itself.

let prefix = "";
const unstored = new Map();

export function keepFor(bookKey) {
  prefix = `inkgate:${bookKey}:`;
}

export function recall(name, otherwise = null) {
  if (unstored.has(name)) return unstored.get(name) ?? otherwise;
  try {
    return JSON.parse(localStorage.getItem(prefix + name)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** To keep null is to forget. */
export function keep(name, value) {
  try {
    if (value == null) localStorage.removeItem(prefix + name);
    else localStorage.setItem(prefix + name, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, value); // The browser's storage is full, or turned off.
  }
}

addEventListener("beforeunload", (event) => {
  if ([...unstored].some(([name, value]) => value != null && !name.startsWith("prefers"))) event.preventDefault();
});
