// What test_every_page.py asks of a page. It runs before the page's own scripts, after axe's.

// A hidden page is not kept up to date, so it stands still.
Object.defineProperty(document, "hidden", { value: true });

window.inspection = (() => {
  const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex='0']";
  // The keyboard does the same by other means: it selects words, and steps to the card of a mark.
  const SHORT_CUTS_FOR_A_MOUSE = "mark, .paragraph > .number";
  const [clickable, keyed, reached] = [new WeakSet(), new WeakSet(), new Map()];

  const listen = EventTarget.prototype.addEventListener;
  Element.prototype.addEventListener = function (type, ...rest) {
    ({ click: clickable, keydown: keyed })[type]?.add(this);
    listen.call(this, type, ...rest);
  };

  const scope = () => document.querySelector("dialog[open]") ?? document.body;
  const all = (selector) => [...scope().querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const named = (element) => element.outerHTML.slice(0, 120);
  const controls = () => all(CONTROLS).filter((each) => !each.disabled && !each.matches(SHORT_CUTS_FOR_A_MOUSE));
  const isOutlined = (element) => getComputedStyle(element).outlineStyle !== "none";

  addEventListener("keyup", ({ target }) => {
    const { left, right, top, bottom } = target.getBoundingClientRect();
    const inSight = right > Math.max(0, left) && left < innerWidth && bottom > 0 && top < innerHeight;
    reached.set(target, inSight && isOutlined(target) && target.checkVisibility({ opacityProperty: true }));
  });

  return {
    unfold: () => scope().querySelectorAll("details:not(#workings *)").forEach((each) => (each.open = true)),

    /** All that is read or heard, but for what is marked as code, or as being in another language. */
    words() {
      const apart = all(`code, pre, [lang]:not([lang="${document.documentElement.lang}"])`);
      const labels = all("[aria-label], [title], [placeholder]").flatMap((each) =>
        ["aria-label", "title", "placeholder"].map((name) => each.getAttribute(name) ?? ""),
      );
      return [apart.reduce((text, each) => text.replace(each.innerText, " "), scope().innerText), ...labels].join("\n");
    },

    async violations() {
      const grave = axe._audit.rules.filter(({ enabled, impact, tags }) => enabled && ["serious", "critical"].includes(impact) && !tags.includes("experimental"));
      const options = { runOnly: grave.map(({ id }) => id), resultTypes: ["violations"], selectors: false, elementRef: true, preload: false };
      const { violations } = await axe.run(document.querySelector("dialog[open]") ?? document, options);
      return violations.map(({ id, nodes: [first] }) => `${id}: ${named(first.element)} ${first.any[0]?.message ?? ""}`);
    },

    overflow() {
      const box = document.querySelector("dialog[open]") ?? document.documentElement;
      return box.scrollWidth - box.clientWidth;
    },

    /** Put the focus on the first control, and say how many presses of Tab should reach the last. */
    beginTabbing(within) {
      reached.clear();
      const listed = controls().filter((each) => each.closest(within));
      listed[0]?.focus();
      return Math.max(0, listed.length - 1);
    },

    keyboardFaults(within) {
      const isOperable = (each) => each.matches(`${SHORT_CUTS_FOR_A_MOUSE}, a[href], button, input, summary`) || (keyed.has(each) && each.tabIndex >= 0);
      return [
        ...controls().filter((each) => each.closest(within) && !reached.has(each)).map((each) => `Tab does not reach ${named(each)}`),
        ...[...reached].filter(([each, seen]) => !seen && !each.matches("main")).map(([each]) => `the focus cannot be seen on ${named(each)}`),
        ...all("*").filter((each) => clickable.has(each) && !isOperable(each)).map((each) => `only a mouse works ${named(each)}`),
      ];
    },
  };
})();
