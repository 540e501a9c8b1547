// Keeps a list from moving under the hand. Its figures stay live; only arrivals, departures and a new order wait.

import { shallowRef } from "./elements.js";

const AFTER_TOUCH = 5000; // a finger, unlike a pointer, cannot be seen coming
const shown = new Map(); // by the id of the element that holds the list
const releases = shallowRef(0);
let touched = -Infinity;
let waiting = false;

for (const input of ["touchstart", "touchmove"]) {
  addEventListener(input, () => (touched = performance.now()), { passive: true });
}

const isInHand = (id) =>
  performance.now() - touched < AFTER_TOUCH ||
  document.getElementById(id)?.matches(":focus-visible, :has(:focus-visible), :hover");

/**
 * `rows`, which came from `feed`, in the order in which they are on the screen while element `id` is in use. One that
 * has left the list stays meanwhile, marked `gone`.
 */
export function steady(id, feed, rows, keyOf) {
  const asked = JSON.stringify([location.search, feed.answered, releases.value]);
  const before = shown.get(id);
  let kept = rows;
  if (before?.asked === asked && before.rows.length > 0 && isInHand(id)) {
    const fresh = new Map(rows.map((row) => [keyOf(row), row]));
    kept = before.rows.map((row) => fresh.get(keyOf(row)) ?? { ...row, gone: true });
    waiting ||= kept.length !== rows.length || kept.some((row, index) => row !== rows[index]);
  }
  shown.set(id, { asked, rows: kept });
  return kept;
}

/** What `draw()` gives, and whether it held back a change. */
export function drawnSteadily(draw) {
  waiting = false;
  return [draw(), waiting];
}

export const release = () => releases.value++;
