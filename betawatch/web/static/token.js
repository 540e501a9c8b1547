// The token. It travels only in the Authorization header, never in an address.

const KEY = `betawatch.token:${location.pathname}`;
// A tab cannot reach another's session storage. So a token is kept with this mark, and lapses when the mark changes.
const MARK = `betawatch.forgotten:${location.pathname}`;
let unstored = null;

// A browser that blocks site data throws here. The token then lasts until the page is closed.
function withStorage(use, otherwise) {
  try {
    return use();
  } catch {
    return otherwise();
  }
}

function stored() {
  if (sessionStorage.getItem(MARK) !== (localStorage.getItem(MARK) ?? "")) sessionStorage.removeItem(KEY);
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

export const readToken = () => withStorage(stored, () => unstored);

/** In every tab. */
export function forgetToken() {
  function forget() {
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
    localStorage.setItem(MARK, Date.now());
  }
  withStorage(forget, () => (unstored = null));
}

export function keepToken(token, { remember }) {
  function keep() {
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(MARK, localStorage.getItem(MARK) ?? "");
    (remember ? localStorage : sessionStorage).setItem(KEY, token);
  }
  withStorage(keep, () => (unstored = token));
}
