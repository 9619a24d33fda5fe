import { distinct } from '../../core/collections.js';
import { adblock } from './adblock.js';
import { dnsmasq } from './dnsmasq.js';
import type { Format } from './format.js';
import { hosts } from './hosts.js';
import { jsonLines } from './json/json-lines.js';
import { misp } from './json/misp.js';
import { records } from './json/records.js';
import { stix } from './json/stix.js';
import { lineFormats } from './line-list.js';
import { maltrail } from './maltrail.js';
import { plainFormats } from './plain.js';
import { prose } from './prose.js';
import { rpz } from './rpz.js';
import { rules } from './rules.js';
import { headedTable, table } from './table.js';
import { unbound } from './unbound.js';

/** Lines that can only mean one thing are understood in any list, since people join lists of different kinds. */
const SYNTAXES = [adblock, hosts, dnsmasq, unbound, rules];

/** The first that recognises a file reads it. The last takes anything. */
export const FORMATS: readonly Format[] = [
  jsonLines,
  stix,
  misp,
  records,
  rpz,
  maltrail,
  headedTable,
  ...lineFormats(SYNTAXES),
  prose,
  table,
  ...plainFormats(SYNTAXES),
];

export const FORMAT_NAMES: string = distinct(FORMATS.map((format) => format.name)).join(', ');
