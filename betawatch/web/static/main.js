// Chooses the page for the address, keeps its feeds up to date, and draws it.

import { currentPlace, go, hrefWith, onMove, settlePosition } from "./address.js";
import { dialog, onChanged, seeSettings } from "./dialog.js";
import { createApp, h, nextTick, shallowRef } from "./elements.js";
import { Feeds } from "./feeds.js";
import * as alerts from "./pages/alerts.js";
import * as experiment from "./pages/experiment.js";
import * as overview from "./pages/overview.js";
import * as rejects from "./pages/rejects.js";
import * as service from "./pages/service.js";
import * as settings from "./pages/settings.js";
import * as unlock from "./pages/unlock.js";
import { shell } from "./shell.js";
import { drawnSteadily } from "./steady.js";
import { forgetToken, readToken } from "./token.js";

// A page exports `title(place)`, `requests(place, feeds)`, `view(place, feeds, now)`, and MAIN: its chief feed.
const PAGES = new Map(Object.entries({ alerts, rejects, service, settings, token: unlock }));
const TOLD_FOR = 6000;
const feeds = new Feeds(refresh);
const current = shallowRef({});
let token = readToken();
let told = null; // what the latest change did

function refresh() {
  const place = currentPlace();
  const page = PAGES.get(place.page) ?? (place.experiment ? experiment : overview);
  const subject = JSON.stringify([place.page, place.experiment]);
  if (subject !== current.value.subject) feeds.keepOnly("status");
  if (token !== (token = readToken())) feeds.keepOnly();

  const status = feeds.get("status");
  const refusal = [401, 403].includes(status.error?.status) ? status.error : null;
  if (refusal) feeds.keepOnly("status");
  else if (!document.hidden) {
    const wanted = { status: { path: "v1/status" }, ...page.requests(place, feeds) };
    feeds.update(wanted, 1000 * Math.max(1, status.data?.interval ?? 5));
  }
  seeSettings(feeds.get("settings").data);
  current.value = { page, subject, refusal };
  document.title = `${page.title(place)} · betawatch`;
  const restoreFocus = keepFocus();
  nextTick(() => {
    restoreFocus();
    settlePosition(!feeds.isLoading);
  });
}

/** An element that moves or goes drops its focus. That then returns to it, or to the nearest that was around it. */
function keepFocus() {
  const around = [];
  for (let one = document.activeElement; one && one !== document.body; one = one.parentElement) around.push(one);
  return () => {
    const nearest = around.find((one) => one.isConnected);
    if (!nearest || document.activeElement !== document.body) return;
    if (nearest.tabIndex < 0) nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  };
}

function render() {
  const { page, subject, refusal } = current.value;
  const [place, status] = [currentPlace(), feeds.get("status")];
  const [content, held] = drawnSteadily(() =>
    refusal ? unlock.form(refusal, restart) : page.view(place, feeds, serviceTime(status)),
  );
  const frame = {
    tab: ["alerts", "rejects", "service"].find((name) => name === place.page),
    status,
    feed: feeds.get(page.MAIN),
    locked: Boolean(refusal),
    forget: token && forget,
    told: Date.now() - told?.at < TOLD_FOR && told.text,
    held,
  };
  return [shell(frame, h("div.page", { key: refusal ? "" : subject }, content)), dialog()];
}

/** Ages are measured by the service's clock, since the viewer's may be wrong. */
const serviceTime = ({ data, received }) => Date.now() + (data ? new Date(data.time) - received : 0);

function restart() {
  feeds.keepOnly();
  refresh();
}

function forget() {
  forgetToken();
  restart();
}

onMove(refresh);
onChanged((text, moves) => {
  told = text && { text, at: Date.now() };
  feeds.expire();
  if (moves) go(hrefWith(moves), { replace: true, stay: true });
  else refresh();
});
addEventListener("storage", refresh);
document.addEventListener("visibilitychange", refresh);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
setInterval(() => document.hidden || refresh(), 1000);
refresh();
createApp({ render }).mount("#app");
