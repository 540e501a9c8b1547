// All that decides what is shown lives in the query string, so any view can be bookmarked or sent to someone.
// The history also remembers how far down each view was, and by which link it was left.

const listeners = [];
let returning = history.state; // the position to go back to, once the page is long enough
let arrived = false;
let anchor = location.hash.slice(1); // the id of a card to go to, once it is there
let noting;

export const currentPlace = () =>
  Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value !== ""));

export function queryOf(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** Relative, so that it holds behind a path prefix. */
export const hrefOf = (place) => `./${queryOf(place)}`;

export const hrefWith = (changes) => hrefOf({ ...currentPlace(), ...changes });

/** With `stay` the reader keeps their position and focus. Otherwise the new view begins at its top. */
export function go(href, { replace = false, stay = false } = {}) {
  if (!replace) notePosition();
  history[replace ? "replaceState" : "pushState"](null, "", href);
  [returning, arrived, anchor] = [null, !stay, location.hash.slice(1)];
  for (const listener of listeners) listener();
}

/** Write a choice that the page made into the address, so that a reload or a link does not make it again. */
export const pin = (changes) => history.replaceState(history.state, "", hrefWith(changes) + location.hash);

export function onMove(listener) {
  listeners.push(listener);
}

/** To be called after each drawing. `isWhole` says that nothing is still loading. */
export function settlePosition(isWhole) {
  const main = document.querySelector("main");
  if (arrived) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  } else if (returning) {
    scrollTo(0, returning.top);
    const link = [...main.querySelectorAll("a")].find((one) => one.getAttribute("href") === returning.link);
    link?.focus({ preventScroll: true });
    if (isWhole) returning = null;
  }
  // The cards above it grow as their figures come.
  if (anchor && !returning) document.getElementById(anchor)?.scrollIntoView();
  if (isWhole && document.getElementById(anchor)) anchor = "";
  arrived = false;
}

function notePosition() {
  clearTimeout(noting);
  if (!returning) history.replaceState({ top: scrollY, link: document.activeElement?.getAttribute("href") }, "");
}

history.scrollRestoration = "manual"; // the browser would restore it before the figures have come

addEventListener("popstate", ({ state }) => {
  clearTimeout(noting);
  returning = state ?? { top: 0 };
  for (const listener of listeners) listener();
});

addEventListener("scroll", () => {
  clearTimeout(noting);
  noting = setTimeout(notePosition, 150);
});

for (const input of ["wheel", "touchstart", "keydown", "pointerdown"]) {
  addEventListener(input, () => ([returning, anchor] = [null, ""]), { passive: true });
}

addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href^='./']");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href, { replace: link.href === location.href, stay: "stay" in link.dataset });
});
