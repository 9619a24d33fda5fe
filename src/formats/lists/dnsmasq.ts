import { isSinkhole } from './hosts.js';
import { type Said, type Syntax, withoutComment } from './line-list.js';
import { readPlainLine } from './plain.js';

const RULE = /^(?:--)?(address|server|local)\s*=\s*"?\/(.*)\/([^/"]*)"?$/;

export const dnsmasq: Syntax = {
  name: 'dnsmasq',

  read(line: string): Said | undefined {
    const [, option, names, target = ''] = RULE.exec(withoutComment(line)) ?? [];
    if (names === undefined) return undefined;
    // After `address` a # means the null address, but after `server` it means the usual upstream.
    const blocks = target === '' || isSinkhole(target) || (option === 'address' && target === '#');
    return blocks ? names.split('/') : { skip: 'rule that blocks nothing' };
  },

  fallback: (line: string): Said => (/^[a-z-]+(?:=|$)/.test(line) ? [] : readPlainLine(line)),
};
