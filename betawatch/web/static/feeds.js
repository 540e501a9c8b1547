// Keeps the documents that a page needs up to date, without being a burden to the service.

import { queryOf } from "./address.js";
import { readToken } from "./token.js";

const TIMEOUT = 20_000;
const REST = 10; // after an answer, wait at least this many times as long as it took
const LONGEST_PAUSE = 60_000;

/**
 * A request is `{path, parameters, version, lingers}`. One with a `version` is costly: it is repeated only when that
 * has changed, or once a minute. A feed is `{data, error, received, loading, answered, call, started}`. It keeps its
 * last good data through a failure. Through a change of parameters it keeps them only if its request `lingers`.
 */
export class Feeds {
  #feeds = new Map();
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get(name) {
    return this.#feeds.get(name) ?? { loading: true };
  }

  /** Forget every feed but these. */
  keepOnly(...names) {
    for (const name of this.#feeds.keys()) if (!names.includes(name)) this.#forget(name);
  }

  #forget(name) {
    this.#feeds.get(name)?.call?.abort();
    this.#feeds.delete(name);
  }

  /** Make every request due, since something has been changed. */
  expire() {
    for (const feed of this.#feeds.values()) feed.due = true;
  }

  /** Whether the feed's data answer this request, and not an earlier one. */
  isAnswered(name, request) {
    return !this.get(name).loading && this.get(name).url === urlOf(request);
  }

  /** Take the feed's data for the answer to this request, which asks the same in other words. */
  adopt(name, request) {
    this.get(name).url = urlOf(request);
  }

  get isLoading() {
    return [...this.#feeds.values()].some((feed) => feed.loading);
  }

  /** Start those requests that are due. `interval` is the shortest pause in milliseconds. */
  update(requests, interval) {
    for (const [name, request] of Object.entries(requests)) {
      if (!request) {
        this.#forget(name);
        continue;
      }
      if (!this.#feeds.has(name)) this.#feeds.set(name, { failures: 0 });
      const feed = this.#feeds.get(name);
      const url = urlOf(request);
      if (url !== feed.url) {
        Object.assign(feed, {
          url,
          data: request.lingers ? feed.data : undefined,
          loading: true,
          error: null,
          failures: 0,
        });
      } else if (!feed.due && (feed.call || performance.now() - feed.settled < pause(feed, request, interval)))
        continue;
      this.#fetch(feed, request.version);
    }
  }

  async #fetch(feed, version) {
    feed.call?.abort();
    const call = (feed.call = new AbortController());
    const started = (feed.started = performance.now());
    const { due } = feed;
    feed.due = false;
    const { data, error } = await ask(feed.url, { signal: call.signal });
    if (call.signal.aborted) return;
    // Figures that answer another question must not pass for this one's.
    if (error && (feed.loading || error.status === 404)) feed.data = undefined;
    if (!error) Object.assign(feed, { data, version, received: Date.now() });
    // This tells one answer from another that a reader has asked for, where a mere refresh leaves it alone.
    if (feed.loading || due) feed.answered = started;
    const settled = performance.now();
    const failures = error ? feed.failures + 1 : 0;
    Object.assign(feed, { error, failures, settled, took: settled - started, loading: false, call: null });
    this.#onChange();
  }
}

const urlOf = ({ path, parameters = {} }) => path + queryOf(parameters);

function pause(feed, request, interval) {
  if (feed.error) return Math.max(interval, Math.min(interval * feed.failures, 15_000));
  const costly = request.version !== undefined;
  if (costly && request.version === feed.version) return LONGEST_PAUSE;
  return Math.max(costly ? 2 * interval : interval, Math.min(REST * feed.took, costly ? LONGEST_PAUSE : 15_000));
}

/** `{data}` or `{error: {status, reason, confirm}}`, where the status is 0 if nothing answered. */
export async function ask(url, { method, send, signal, token = readToken() } = {}) {
  try {
    const response = await fetch(url, {
      method,
      body: send && JSON.stringify(send),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT), signal].filter(Boolean)),
      headers: {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(send && { "Content-Type": "application/json" }),
      },
    });
    const body = await response.json().catch(() => null);
    if (response.ok && body) return { data: body };
    return {
      error: { reason: `unexpected answer (HTTP ${response.status})`, ...body, status: response.status },
    };
  } catch (error) {
    if (error.name === "TimeoutError") return { error: { status: 504, reason: "the service took too long to answer" } };
    return { error: { status: 0, reason: "betawatch cannot be reached" } };
  }
}
