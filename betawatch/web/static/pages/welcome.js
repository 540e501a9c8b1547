// What a service that has counted no event shows. Each command is for this service, wherever it keeps its counts.

import { hrefOf } from "../address.js";
import { h, shallowRef } from "../elements.js";
import { counted } from "../format.js";
import { readToken } from "../token.js";
import { rejectedEvent } from "./rejects.js";

const EVENTS = '[{"model": "v1", "correct": false}, {"model": "v2", "correct": true}]';
const copied = shallowRef(-Infinity);

const quotedUrl = (path) => `'${new URL(path, location.href).href.replaceAll("'", "%27").replace(/\/$/, "")}'`;

function curlLine() {
  const token = readToken() ? ['-H "Authorization: Bearer $BETAWATCH_TOKEN"'] : [];
  return [`curl ${quotedUrl("v1/events")}`, ...token, "-H 'Content-Type: application/json'", `-d '${EVENTS}'`].join(
    " \\\n  ",
  );
}

async function copy() {
  getSelection().selectAllChildren(document.getElementById("curl"));
  // Where the browser refuses, the line stays selected for Ctrl-C.
  await navigator.clipboard?.writeText(curlLine()).then(
    () => (copied.value = Date.now()),
    () => {},
  );
}

/** `latest` is the newest reject, if there is one to show. */
export function welcome(rejected, latest, now) {
  const otherPort = location.port === "8421" ? 8422 : 8421;
  return h(
    "section.card.welcome",
    h("h1", rejected ? `${counted(rejected, "event")} arrived, and none could be used` : "No events yet"),
    latest &&
      h(
        "div.notice.warn.reject",
        rejectedEvent(latest, now),
        h("a", { href: hrefOf({ page: "rejects" }) }, "See all rejects"),
      ),
    h(
      "p.lede",
      "Tell betawatch whether a model was right, and its experiment appears here by itself.",
      readToken() && [" First set ", h("code", "BETAWATCH_TOKEN"), " to a token that may write."],
    ),
    h(
      "div.command",
      h("pre", { id: "curl", tabindex: 0 }, curlLine()),
      h("button.button", { type: "button", onClick: copy }, Date.now() - copied.value < 3000 ? "Copied" : "Copy"),
    ),
    h(
      "dl.ways",
      way("From a file", h("code", { id: "ingest" }, `betawatch ingest results.csv --url ${quotedUrl(".")}`)),
      way("From Kafka", "Start this service again, with ", h("code", "--kafka HOSTS"), " added."),
      way("Simulated traffic", h("code", `betawatch demo --port ${otherPort}`), " starts a service of its own."),
    ),
  );
}

const way = (label, ...advice) => h("div", h("dt", label), h("dd", advice));
