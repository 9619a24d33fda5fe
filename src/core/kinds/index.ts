import { isAddress } from '../address.js';
import { Failure } from '../failure.js';
import { normalise, spelledHost } from '../normalise.js';
import { normaliseRange, Prefixes } from '../range.js';
import { excerpt } from '../text.js';
import { frontPageOf, URL_START } from '../url.js';
import { addressKind } from './address.js';
import { domainKind } from './domain.js';
import type { Kind } from './kind.js';
import type { KindName } from './names.js';
import { urlKind } from './url.js';

export const KINDS: Record<KindName, Kind> = { domain: domainKind, url: urlKind, address: addressKind };

/** The kind of a value in canonical form. */
export function kindOf(value: string): Kind {
  return value.startsWith(URL_START) ? urlKind : isAddress(value) ? addressKind : domainKind;
}

const NARROWEST_FIRST: readonly Kind[] = [urlKind, domainKind, addressKind];

/** The values that a text names, the narrowest first: a URL and its host, or one name, address or range. */
export function valuesIn(text: string): string[] | { reason: string } {
  const host = normalise(text);
  const values: string[] = [];
  for (const kind of NARROWEST_FIRST) {
    const value = kind.parse(text, host);
    if (value) values.push(value);
  }
  if (values.length > 0 || host.kind !== 'rejected') return values;
  const range = host.reason === 'address range' ? normaliseRange(text) : undefined;
  return range?.kind === 'rejected' ? range : host;
}

/** The values that a person typed, or a failure that says why there are none. */
export function usableValues(text: string): [narrowest: string, ...wider: string[]] {
  const values = valuesIn(text);
  if (Array.isArray(values) && values[0]) return [values[0], ...values.slice(1)];
  const reason = Array.isArray(values) ? 'not a name or address' : values.reason;
  const example = reason === 'public suffix' ? `site.${spelledHost(text)}` : 'example.org';
  throw new Failure(
    `"${excerpt(text)}" can't be used (${reason}); give a name such as ${example}, a URL or an address.`,
  );
}

export function usableValue(text: string): string {
  return usableValues(text)[0];
}

/** Like `usableValue`, but the URL of a site's front page gives the site's name, as a person who pastes it intends. */
export function intendedValue(text: string): string {
  const value = usableValue(text);
  const host = normalise(value);
  return host.kind !== 'rejected' && value === frontPageOf(host.subject) ? host.subject : value;
}

/** A value and the folders, names and ranges that contain it, with every size of range. Use this where no index says which sizes are listed. */
export function coversOf(value: string): string[] {
  return kindOf(value).covering(value, Prefixes.ALL);
}
