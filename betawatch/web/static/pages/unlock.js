// The form that asks for a token: one that may read, or one that may also manage.

import { currentPlace, go } from "../address.js";
import { h, shallowRef } from "../elements.js";
import { ask } from "../feeds.js";
import { sentence } from "../format.js";
import { notice } from "../parts.js";
import { prose } from "../prose.js";
import { keepToken, readToken } from "../token.js";

const objection = shallowRef(null);

export const MAIN = "status";

export const title = () => "Manage";

export const requests = () => ({});

export const view = () => form(null, () => go(`./?${new URLSearchParams(currentPlace().back)}`));

/** `refusal` is why the service will not be read. Without one, the token is wanted for managing. */
export function form(refusal, onToken) {
  // A token is tried before it is kept, so a mistyped one changes nothing.
  async function onSubmit(event) {
    event.preventDefault();
    const fields = event.target.elements;
    const token = fields.token.value.trim();
    const { data, error } = await ask("v1/status", { token });
    objection.value = error?.reason ?? (refusal || data.may_manage ? null : "this token may not manage");
    if (objection.value) return fields.token.select();
    keepToken(token, { remember: fields.remember.checked });
    onToken();
  }
  const reason = objection.value ?? (refusal && (refusal.status !== 401 || readToken()) && refusal.reason);
  const command = `betawatch tokens create NAME --can ${refusal ? "read" : "manage"}`;
  return h(
    "form.card.unlock",
    { onSubmit, onVnodeUnmounted: () => (objection.value = null) },
    h("h1", refusal ? "This service needs a token" : "Changes need a token"),
    h("p.lede", "Make one with ", h("code", command), refusal && [", or use ", h("code", "http.read_token")], "."),
    h("div", { role: "alert" }, reason && notice("bad", prose(sentence(reason)))),
    h("input", { hidden: true, autocomplete: "username", value: "betawatch" }), // for password managers
    h(
      "div.field",
      h("label", { for: "token" }, "Token"),
      h("input", {
        id: "token",
        type: "password",
        autocomplete: "current-password",
        required: true,
        pattern: "\\s*[!-~]+\\s*",
        title: "ASCII characters, without spaces",
        onVnodeMounted: ({ el }) => el.focus(),
      }),
    ),
    h("label.check", h("input", { id: "remember", type: "checkbox" }), "Remember on this device"),
    h("button.button.primary", { type: "submit" }, refusal ? "Open the dashboard" : "Continue"),
  );
}
