import { namesIn } from './known/index.js';
import { SHORTENERS } from './known/shorteners.js';
import { RESERVED_NAMES, USER_PAGES } from './known/user-pages.js';
import { words } from './text.js';
import type { UrlParts } from './url.js';

// On a host that the guard protects, a URL is listed only if something in it points at one user's page or file.

/** Matches a sign-in page, which all of a site's users share, whatever ids are in its query. */
const SIGN_IN =
  /(?:^|[./])(?:accounts?\.|sso\b|saml|o?auth(?:\d|oriz|entica|\b))|log-?(?:in|on|out)|sign[-_]?(?:in|up|on|out)\b|password/i;
/** Parameters that say which page or file is meant. */
const NAMES_A_PAGE = /^(?:id|(?:file|doc|res|form)_?(?:id|key))=./i;
const CARRIES_A_LINK = /=(?:https?:)?\/\/./i;
/** Parameters that are random and yet say nothing about the page. */
const TRACKING =
  /^(?:utm_\w+|\w*clid|[gw]braid|_g[al]|ref\w*|ved|ei|si|s?id_?token|\w*sess\w*|state|nonce|client_?id)=/i;
/** Many sites load one such file, so blocking it by mistake would break all of them. */
const ASSET = /\.(?:m?js|css|woff2?|ttf|svg|ico|cr[lt]|cab)$/i;
const FILE = /\.(?!(?:html?|php|aspx?|jsp)$)\w{1,7}$/i;

let known: { reserved: Set<string>; shorteners: Set<string> } | undefined;

/** Whether a word changes between digits, small letters and capitals more often than one that a person wrote. */
function looksRandom(word: string): boolean {
  if (/^\d+$/.test(word)) return word.length >= 9;
  const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=\D)/g)?.length ?? 0;
  return word.length >= 5 && changes >= 2 && (4 * changes >= word.length || (changes >= 6 && /\d/.test(word)));
}

/** Whether a part of a URL holds an id that a platform made up. */
export function hasId(text: string): boolean {
  return text.split(/%[\dA-F]{2}|[^A-Za-z\d]/).some(looksRandom);
}

function isInUsersPlace({ host, path }: UrlParts): boolean {
  known ??= { reserved: new Set(words(RESERVED_NAMES)), shorteners: new Set(namesIn(SHORTENERS)) };
  const site = host.replace(/^www\./, '');
  const place = known.shorteners.has(site) ? /^\/([^/.]+)\/?$/ : USER_PAGES.find(([hosts]) => hosts.test(site))?.[1];
  const [found, name] = place?.exec(path) ?? [];
  if (name === undefined) return found !== undefined;
  return !known.reserved.has(name.toLowerCase()) && name.replace(SIGN_IN, '') !== '';
}

/**
 * Decides whether a URL on a protected host belongs to one user or to the host itself. With `isSmallSite` the host is
 * an ordinary site that may have been hacked, so a file or a page inside a folder counts as a user's without an id.
 */
export function ownerOfPage(parts: UrlParts, isSmallSite: boolean): 'a user' | 'the host' | 'unclear' {
  const { host, path, query } = parts;
  if (path === '/') return 'the host';
  if (isInUsersPlace(parts)) return 'a user';

  const depth = path.split('/').filter(Boolean).length;
  const isUploadedPage = /\.(?:html?|php)$/i.test(path) && (hasId(path) || (isSmallSite && depth > 2));
  if (SIGN_IN.test(`${host.split('.', 1)[0]}.${path}`) && !isUploadedPage) return 'the host';
  if (ASSET.test(path) && !isSmallSite) return 'unclear';

  const identifies = (parameter: string): boolean =>
    !TRACKING.test(parameter) &&
    (NAMES_A_PAGE.test(parameter) || CARRIES_A_LINK.test(parameter) || hasId(parameter.replace(/^[^=]*=/, '')));
  if (hasId(path) || query.split('&').some(identifies)) return 'a user';
  if (isSmallSite) return FILE.test(path) || depth > 1 ? 'a user' : 'unclear';
  return FILE.test(path) ? 'unclear' : 'the host';
}
