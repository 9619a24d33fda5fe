import { canonicalAddress, isPublicAddress } from '../../core/address.js';
import { words } from '../../core/text.js';
import type { Said, Syntax } from './line-list.js';
import { readPlainLine } from './plain.js';

const HOSTS_LINE = /^([\d.]+|[0-9a-f]*:[0-9a-f:.]*)(?:%\w+)?\s+([^#;\s][^#;]*)/i;
/** The addresses in 195.187.6.x are those of CERT Polska's warning page. */
const SINKHOLE = /^(?:0|0\.0\.0\.0|127\.0\.0\.\d+|::[01]?|195\.187\.6\.3[345])$/;
const HOST_WORD = /^[\p{L}\p{N}_*.-]+$/u;
const OWN_NAME = /^(?:localhost(?:[46]?\.localdomain[46]?|[46])?|local|broadcasthost|ip6-[a-z]+|0\.0\.0\.0)$/i;

export function isSinkhole(address: string): boolean {
  return SINKHOLE.test(address);
}

export const hosts: Syntax = {
  name: 'hosts',

  read(line: string): Said | undefined {
    const [, target = '', rest = ''] = HOSTS_LINE.exec(line) ?? [];
    const address = target === '0' ? target : canonicalAddress(target);
    if (!address) return undefined;
    const given = words(rest.replace(/\s(?:!|\/\/|-+\s|\().*/, ''));
    const names = given.filter((name) => !OWN_NAME.test(name));
    // A name on the same line as localhost is the machine's own name.
    if (names.length === 0 || (names.length < given.length && address !== '0.0.0.0')) return { skip: 'localhost line' };
    if (isSinkhole(address)) return names;
    // A line that maps a name to a real address doesn't block the name.
    const areNames = given.every((word) => HOST_WORD.test(word) && /\p{L}/u.test(word));
    const isEntry = areNames && (rest.includes('.') || !isPublicAddress(address));
    return isEntry ? { skip: 'hosts entry that blocks nothing' } : undefined;
  },

  fallback: (line: string): Said => readPlainLine(line),
};
