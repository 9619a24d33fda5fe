import { Failure } from '../core/failure.js';

const TOKEN = /\/[A-Za-z0-9]{24,}/g;
const HIDDEN = /\/\.\.\./g;

/** A feed's address without its login, its query or a long token in its path, any of which may be a key. */
export function shownUrl(address: string): string | null {
  const url = URL.parse(address);
  return url && `${url.origin}${url.pathname.replace(TOKEN, '/...')}${url.search ? '?...' : ''}`;
}

/** Puts the hidden parts of a feed's address back into an address that was made by editing the shown one. */
export function withHiddenParts(edited: string, stored: string | null): string {
  const [url, old] = [URL.parse(edited), URL.parse(stored ?? '')];
  if (!url || !old) return edited;
  const tokens: string[] = old.pathname.match(TOKEN) ?? [];
  const hidden = url.pathname.match(HIDDEN)?.length ?? 0;
  if (url.origin !== old.origin ? hidden > 0 || url.search === '?...' : hidden > tokens.length)
    throw new Failure('The parts shown as "..." are kept only on the same server; type the whole address.');
  if (url.origin !== old.origin) return edited;
  url.pathname = url.pathname.replace(HIDDEN, () => tokens.shift() ?? '');
  if (url.search === '?...') url.search = old.search;
  if (!url.username) Object.assign(url, { username: old.username, password: old.password });
  return url.href;
}
