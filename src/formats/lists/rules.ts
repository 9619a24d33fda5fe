import { isSinkhole } from './hosts.js';
import { type Said, type Syntax, withoutComment } from './line-list.js';
import { readPlainLine } from './plain.js';

const BLOCKS_NOTHING = { skip: 'rule that blocks nothing' };
const NARROWER = { skip: 'rule for less than a whole domain' };

/** The one-line rules of other blockers: each one's pattern, and what its captures say. */
const DIALECTS: [RegExp, (...captures: string[]) => Said][] = [
  // Clash, Surge and Quantumult. A rule without a policy is taken to block, as part of a rule set that blocks.
  [
    /^(?:- +)?['"]?(?:(?:DOMAIN|HOST)-(SUFFIX|KEYWORD|REGEX|WILDCARD)|DOMAIN(?=,[^,]*(?:,(?:DIRECT|PROXY|REJECT\S*))?$)), ?([^,'"\s]+)(?:, ?([\w-]+))?/,
    (match = 'SUFFIX', name = '', policy = 'REJECT') =>
      match !== 'SUFFIX' ? NARROWER : /^reject/i.test(policy) ? [name] : BLOCKS_NOTHING,
  ],
  [/^(?:- +)?['"]?\+\.([\w.-]+)['"]?$/, (name = '') => [name]],
  // BIND. Only a zone served from a file with a name such as `null` or `block` is a block. Others are real zones.
  [
    /^zone\s+"([^"]+)"(.*)/,
    (name = '', body = '') =>
      /\bfile\s+"[^"]{0,200}(?:null|block|black|sink|empty)/i.test(body) ? [name] : BLOCKS_NOTHING,
  ],
  // SmartDNS.
  [
    /^address\s+\/([^/]+)\/(\S*)$/,
    (name = '', target = '') => (target === '#' || isSinkhole(target) ? [name] : BLOCKS_NOTHING),
  ],
  // MikroTik.
  [
    /^(?:\/ip dns static )?add (?=.*?\bname="?([\w.-]+))(.*)/,
    (name = '', body = '') =>
      /\btype=NXDOMAIN\b/.test(body) || isSinkhole(/\baddress="?([\d.:]+)/.exec(body)?.[1] ?? '')
        ? [name]
        : BLOCKS_NOTHING,
  ],
  // Browsers' match patterns.
  [
    /^(@?)\*:\/\/([^/]+)(.*)/,
    (allows, name = '', path = '') => (allows ? { skip: 'exception rule' } : /^\/?\*?$/.test(path) ? [name] : NARROWER),
  ],
  // Snort and Suricata match parts of packets, and their only plain links are references.
  [/^(?:alert|drop|reject|pass) \S+ \S+ \S+ (?:->|<>) /, () => ({ skip: 'intrusion detection rule' })],
];

export const rules: Syntax = {
  name: 'rules',

  read(line: string): Said | undefined {
    for (const [pattern, meaning] of DIALECTS) {
      if (!pattern.test(line)) continue;
      const match = pattern.exec(line.startsWith('zone') ? line : withoutComment(line));
      if (match) return meaning(...match.slice(1));
    }
    return undefined;
  },

  fallback: (line: string): Said => (/^(?:payload:|\/ip dns static)$/.test(line) ? [] : readPlainLine(line)),
};
