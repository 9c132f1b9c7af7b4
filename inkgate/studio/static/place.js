// The reader's place on a page: what is in sight, what is unfolded, and where the keyboard is.

const main = document.querySelector("main");
const LANDMARKS = "[data-paragraph], [data-stop]:not([data-paragraph] *)";
const CONTROLS = "a, button, summary";

const stops = () => [...main.querySelectorAll("[data-stop]:not(details:not([open]) *)")];
const topOf = (element) => element.getBoundingClientRect().top;
const selectorOf = ({ id, dataset }) => (id ? `#${CSS.escape(id)}` : `[data-paragraph="${dataset.paragraph}"]`);
const labelOf = (element) => element.matches(CONTROLS) && (element.ariaLabel ?? element.textContent);
const isAdrift = () => [document.body, main].includes(document.activeElement);

/** It is remembered, since a dialog takes the focus away, and a decision may remove what had it. */
let focus = null;

main.addEventListener("focusin", ({ target }) => {
  if (target === main) return; // It only holds the focus until what had that is drawn again.
  const [named, stop] = [target.closest("main [id]"), target.closest("[data-stop]")];
  focus = { id: named?.id, stop: stops().indexOf(stop), control: labelOf(target) };
});
main.addEventListener("focusout", ({ target, relatedTarget }) =>
  queueMicrotask(() => {
    if (target.isConnected && document.hasFocus() && !relatedTarget?.closest("dialog, main *")) focus = null;
  }),
);

export function placeNow() {
  const inSight = scrollY > 0 ? [...main.querySelectorAll(LANDMARKS)].filter((each) => topOf(each) > 0) : [];
  return {
    top: scrollY,
    landmarks: inSight.slice(0, 3).map((each) => [selectorOf(each), topOf(each)]),
    unfolded: [...main.querySelectorAll("details[open][id]")].map(({ id }) => id),
    focus,
  };
}

export const TOP = { top: 0, landmarks: [], unfolded: [], focus: null };

/** What was in sight stays where it was, even if something above it has come or gone. */
export function returnTo(place) {
  for (const id of place.unfolded) document.getElementById(id)?.setAttribute("open", "");
  scrollTo(0, place.top);
  const [selector, top] = place.landmarks.find(([each]) => main.querySelector(each)) ?? [];
  if (selector) scrollBy(0, topOf(main.querySelector(selector)) - top);
  focus = place.focus;
  refocus();
}

/** On the same control, or its entry or, if that is gone, on the one that took its place. */
function refocus() {
  if (!focus || !isAdrift()) return;
  const named = focus.id ? document.getElementById(focus.id) : main;
  const alike = [...(named?.querySelectorAll(CONTROLS) ?? [])].filter((each) => labelOf(each) === focus.control);
  const next =
    focus.stop >= 0
      ? stops()
          .slice(0, focus.stop + 1)
          .at(-1)
      : null;
  (alike.length === 1 ? alike[0] : (named ?? next ?? main)).focus({ preventScroll: true });
}

/** So that Tab goes on in the page, and a screen reader reads from there, with no masthead to pass each time. */
export function focusPage() {
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
}

function afterDialog() {
  refocus();
  if (isAdrift()) focusPage();
}

document.addEventListener("close", () => setTimeout(afterDialog), { capture: true });
