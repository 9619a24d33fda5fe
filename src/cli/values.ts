import { InvalidArgumentError } from 'commander';
import { canonicalAddress, canonicalRange } from '../core/address.js';
import { endpoint } from '../core/endpoint.js';
import { DAY, parseDuration } from '../core/time.js';
import type { UpstreamAddress } from '../dns/upstream/address.js';
import { parseUpstream } from '../dns/upstream/address.js';

/** Parses the text of a flag or an environment variable. Commander puts the flag's name before any error message. */
export type Reader<Value> = (text: string) => Value;

export function expected(what: string): never {
  throw new InvalidArgumentError(`Give ${what}.`);
}

export function wholeNumber(least: number, most: number): Reader<number> {
  return (text) =>
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most
      ? Number(text)
      : expected(`a whole number from ${least} to ${most.toLocaleString('en-US')}`);
}

export function oneOf<Value extends string>(values: readonly Value[]): Reader<Value> {
  return (text) => values.find((value) => value === text.toLowerCase()) ?? expected(`one of ${values.join(', ')}`);
}

export const fraction: Reader<number> = (text) =>
  /^\d*\.?\d+$/.test(text) && Number(text) <= 1 ? Number(text) : expected('a number from 0 to 1');

export const duration: Reader<number> = (text) =>
  parseDuration(text) ?? expected('a duration such as 90s, 15m, 12h or 7d');

export const positiveDuration: Reader<number> = (text) => duration(text) || expected('a duration longer than 0');

export const someText: Reader<string> = (text) => (text.trim() === '' ? expected('a value that is not empty') : text);

export const label: Reader<string> = (text) =>
  /^[^\p{Cc}]{1,200}$/u.test(text.trim()) ? text.trim() : expected('1 to 200 characters, with no control characters');

export const yesOrNo: Reader<boolean> = (text) =>
  /^(?:1|true|yes|on)$/i.test(text) || (/^(?:0|false|no|off)$/i.test(text) ? false : expected('true or false'));

export const ranges: Reader<string[]> = (text) =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(
      (range) =>
        canonicalRange(range) ?? expected('addresses or ranges separated by commas, such as 127.0.0.1,10.0.0.0/8'),
    );

export const baseUrl: Reader<string> = (text) => {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && !url.search && !url.hash && !url.username
    ? url.href.replace(/\/+$/, '')
    : expected('an address that starts with http:// or https://, such as https://threats.example.org');
};

export const commaList: Reader<string[]> = (text) => text.split(/[\s,]+/).filter(Boolean);

export const timeout: Reader<number> = (text) =>
  positiveDuration(text) <= DAY ? duration(text) : expected('a day or less');

export function addressWithPort(usualPort: number): Reader<string> {
  return (text) => {
    const [, inBrackets, plain, port = usualPort] = /^(?:\[(.+)\]|([\d.]+))[:#](\d{1,5})$/.exec(text) ?? [];
    const address = canonicalAddress(inBrackets ?? plain ?? text);
    if (!address || Number(port) < 1 || Number(port) > 65_535)
      return expected('an address, such as 192.0.2.53 or 127.0.0.1:5335');
    return endpoint(address, port);
  };
}

export const resolverAddress: Reader<string> = addressWithPort(53);

export const upstreams: Reader<UpstreamAddress[]> = (text) =>
  commaList(text).map(
    (server) =>
      parseUpstream(server) ??
      expected('addresses, tls://HOST or https://URL, such as 192.168.1.1 or tls://9.9.9.9#dns.quad9.net'),
  );

export function secretUrl(...schemes: string[]): Reader<string> {
  return (text) =>
    schemes.some((scheme) => text.startsWith(`${scheme}://`))
      ? text
      : expected(`an address such as ${schemes[0]}://user:password@host`);
}
