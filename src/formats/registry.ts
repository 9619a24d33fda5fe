import { distinct } from '../core/collections.js';
import { jsonLines } from './documents/json/json-lines.js';
import { misp } from './documents/json/misp.js';
import { records } from './documents/json/records.js';
import { stix } from './documents/json/stix.js';
import { markedUpReport, report } from './documents/report/report.js';
import { headedTable, table } from './documents/table/table.js';
import { openIoc } from './documents/xml/openioc.js';
import { stix1 } from './documents/xml/stix1.js';
import type { Format } from './format.js';
import { adblock } from './lists/adblock.js';
import { dnsmasq } from './lists/dnsmasq.js';
import { hosts } from './lists/hosts.js';
import { lineFormats } from './lists/line-list.js';
import { maltrail } from './lists/maltrail.js';
import { plainFormats } from './lists/plain.js';
import { rpz } from './lists/rpz.js';
import { rules } from './lists/rules.js';
import { unbound } from './lists/unbound.js';

/**
 * Lines in these syntaxes are unambiguous, so they are read in any list. People often join lists of different kinds.
 */
const SYNTAXES = [adblock, hosts, dnsmasq, unbound, rules];

/** A file is read by the first format that recognises it. The last format accepts any file. */
export const FORMATS: readonly Format[] = [
  openIoc,
  stix1,
  jsonLines,
  stix,
  misp,
  records,
  rpz,
  maltrail,
  markedUpReport,
  headedTable,
  ...lineFormats(SYNTAXES),
  report,
  table,
  ...plainFormats(SYNTAXES),
];

export const FORMAT_NAMES: string = distinct(FORMATS.map((format) => format.name)).join(', ');
