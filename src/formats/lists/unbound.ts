import { isSinkhole } from './hosts.js';
import type { Said, Syntax } from './line-list.js';
import { readPlainLine } from './plain.js';

const ZONE = /^(?:server:\s*)?local-zone:\s*["']?([^\s"']+)["']?\s+["']?([a-z_]+)/;
const DATA = /^(?:server:\s*)?local-data:\s*["']([^\s"']+)\s+(?:\d+\s+)?(?:IN\s+)?(\w+)\s+([^\s"']+)/i;
const BLOCKS =
  /^(?:static|refuse|deny|redirect|inform_deny|inform_redirect|always_(?:nxdomain|null|refuse|deny|nodata))$/;

export const unbound: Syntax = {
  name: 'unbound',

  read(line: string): Said | undefined {
    const [, zone, action = ''] = ZONE.exec(line) ?? [];
    const [, name, , target = ''] = zone ? [] : (DATA.exec(line) ?? []);
    const owner = zone ?? name;
    if (!owner) return undefined;
    return (zone ? BLOCKS.test(action) : isSinkhole(target)) ? [owner] : { skip: 'rule that blocks nothing' };
  },

  fallback: (line: string): Said => (/^[a-z-]+:(?:\s|$)/.test(line) ? [] : readPlainLine(line)),
};
