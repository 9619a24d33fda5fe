import type { Entry } from '../core/entry.js';
import { valuesIn } from '../core/kinds/index.js';
import { isWrittenAsUrl } from '../core/kinds/url.js';
import { normalise, spelledHost } from '../core/normalise.js';
import { splitRange } from '../core/range.js';
import { unwrapLink } from '../core/unwrap.js';
import { canonicalUrl, partsOfUrl } from '../core/url.js';
import { carrierIn } from '../core/url-evidence.js';

/** A bare name or address, which is what nearly every entry is. */
const NEEDS_NO_EXPANDING = /^(?:[\w.-]+\.[a-z]{2,}|\d+\.\d+\.\d+\.\d+)$/;

/** The entries that one entry stands for: a range's CIDR blocks, or the link inside a wrapped link. */
export function expand(entry: Entry): Entry[] {
  if (entry.skip || NEEDS_NO_EXPANDING.test(entry.value)) return [entry];
  const blocks = /^\s*(?:\d|[\da-f]{4}:)/i.test(entry.value) ? splitRange(entry.value) : undefined;
  if (Array.isArray(blocks)) return blocks.map((value) => ({ ...entry, value }));
  if (blocks) return [{ ...entry, skip: blocks.reason }];
  const inner = unwrapLink(entry.value);
  if (!inner) return withCarried(entry);
  const doubt = entry.doubt ?? (inner.isCertain ? undefined : entry.value);
  // Any addresses that the entry gives belong to the wrapper's host, and not to the link inside.
  const carried = withCarried({ ...entry, value: inner.link, addresses: undefined, doubt });
  return inner.isCertain ? carried : [...carried, ...redirectOf(entry)];
}

/** A redirector's link that leads to a reported URL is itself harmful. So the link is reported, but not its host. */
function redirectOf(entry: Entry): Entry[] {
  const url = canonicalUrl(entry.value);
  // The canonical form of the link can lose its target, for example if the target held a mail address. Listing what is
  // left would cover all of the redirector's links.
  const hasTarget = url && (unwrapLink(url) || carrierIn(url, partsOfUrl(url).host));
  return hasTarget ? [{ ...entry, sparesHost: true }] : [];
}

/**
 * A link with another URL in its query is probably a redirector's. That is only a guess, so the inner URL goes to
 * review.
 */
function withCarried(entry: Entry): Entry[] {
  const own = entry.value.includes('?') ? normalise(entry.value) : undefined;
  const carrier = own?.kind === 'domain' ? carrierIn(entry.value, own.subject) : undefined;
  if (!carrier) return [entry];
  const doubt = entry.value;
  return [
    carrier.host === 'innocent' ? { ...entry, skip: 'link that only carries another URL' } : { ...entry, doubt },
    { ...entry, value: carrier.carried, doubt },
    ...(carrier.host === 'innocent' ? redirectOf(entry) : []),
  ];
}

/**
 * Returns the values that an entry accuses, such as a URL and its host. The host is left out if the entry was relayed
 * by another Reefbell, because that service sends a separate entry for each host that it lists.
 */
export function subjectsIn(
  text: string,
  sparesHost: boolean = false,
  isRelayed: boolean = false,
): ReturnType<typeof valuesIn> {
  const values = valuesIn(text);
  if (!Array.isArray(values) || !(sparesHost || isRelayed)) return values;
  const host = spelledHost(text);
  const narrower = values.filter((value) => value !== host);
  if (narrower.length > 0) return narrower;
  return sparesHost || isWrittenAsUrl(text) ? { reason: 'URL that is too long or malformed' } : values;
}
