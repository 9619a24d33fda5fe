import type { RangeGroup } from '../known-ranges.js';
import { words } from '../text.js';
import {
  CDN_ADDRESSES,
  PARKING_ADDRESSES,
  RESOLVER_ADDRESSES,
  SCANNER_ADDRESSES,
  SEARCH_ENGINE_ADDRESSES,
} from './addresses.js';
import { INFRASTRUCTURE } from './infrastructure.js';
import { PLATFORMS } from './platforms.js';
import { REGIONAL_SITES } from './regional.js';
import { SHARED_HOSTS } from './shared-hosts.js';
import { SHORTENERS } from './shorteners.js';
import { SITES } from './sites.js';
import { THIRD_PARTY_SITES } from './third-party.generated.js';

/** Many sites still load scripts from these names, but attackers now own them, so they aren't protected. */
const HIJACKED = words('polyfill.io polyfill.com bootcdn.net bootcss.com staticfile.org staticfile.net');

export interface Knowledge {
  sites: string[];
  embedded: string[];
  sharedHosts: string[];
  platforms: string[];
  ranges: RangeGroup[];
}

/** Reads a list in which `name.{a,b}` stands for `name.a` and `name.b`, and `#` starts a heading. */
export function namesIn(list: string): string[] {
  return words(list.replace(/#.*/g, '').replace(/,\s+/g, ',')).flatMap((word) => {
    const [, before, choices, after] = /^(.*)\{(.*)\}(.*)$/.exec(word) ?? [];
    return choices ? choices.split(',').map((choice) => `${before}${choice}${after}`) : [word];
  });
}

/** The guard's built-in lists, which need no download. */
export function builtInKnowledge(): Knowledge {
  return {
    sites: [SITES, REGIONAL_SITES, INFRASTRUCTURE, SHORTENERS].flatMap(namesIn),
    embedded: namesIn(THIRD_PARTY_SITES).filter((name) => !HIJACKED.includes(name)),
    sharedHosts: namesIn(SHARED_HOSTS),
    platforms: namesIn(PLATFORMS),
    ranges: [
      { label: 'cdn', isShared: true, ranges: namesIn(CDN_ADDRESSES) },
      { label: 'resolver', isShared: true, ranges: namesIn(RESOLVER_ADDRESSES) },
      { label: 'search-engine', isShared: true, ranges: namesIn(SEARCH_ENGINE_ADDRESSES) },
      { label: undefined, isShared: true, ranges: namesIn(PARKING_ADDRESSES) },
      { label: 'scanner', isShared: false, ranges: namesIn(SCANNER_ADDRESSES) },
    ],
  };
}
