import { isIP } from 'node:net';
import { fieldTime, prefixClock } from '../../core/dates.js';
import { words } from '../../core/text.js';
import { textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import { dnsName, type JsonLine, type LogFormat, type Sink } from './events.js';
import { emitReply } from './reply.js';

const NAME = 'Blocky';
/** The `csv` and `csv-client` logs, whose cells are separated by tabs. */
const ROW = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\t[\da-f.:]*\t[^\t]*\t\d+\t/;
const COLUMNS = words(
  'time client_ip client_names duration_ms response_reason question_name answer response_code response_type',
);
/** The `console` log. Its values have spaces and no quotes, so each runs up to the next key. */
const CONSOLE = /^([^"]{0,300}?)\bqueryLog:? +query resolved\b/;
const KEY = / ([a-z_]+)=/;
const HOUSEKEEPING = /^\[\d{4}-\d\d-\d\d [\d:]{8}\] +(?:INFO|WARN|ERROR) /;
const RECORD = /(?:^|, )(A|AAAA|CNAME) \(([^\s)]+)\)/g;

function emit(entry: JsonLine, time: number, sink: Sink): void {
  // Old versions write `A (name.)`.
  const name = dnsName(textOf(entry.question_name ?? entry.question).replace(/^\w+ \((.*)\)$/, '$1'));
  if (!name) return;
  const address = clientOf(textOf(entry.client_ip));
  // Blocky writes 0.0.0.0 for the address, and "none" for the name, if these fields are turned off.
  const client = address === '0.0.0.0' ? undefined : address;
  const [hostName] = textOf(entry.client_names).split('; ');
  if (client && hostName && hostName !== 'none' && !isIP(hostName)) sink.hostName(client, hostName);
  const query = { name, client, time };
  sink.query(query);

  // Blocky doesn't escape a TXT record's text, which could imitate other records, so an answer with quotes is ignored.
  const answer = textOf(entry.answer);
  const records = answer.includes('"') ? [] : [...answer.matchAll(RECORD)];
  emitReply(sink, query, {
    isBlocked: entry.response_type === 'BLOCKED' || textOf(entry.response_reason).startsWith('BLOCKED'),
    isMissing: entry.response_code === 'NXDOMAIN',
    aliases: records.flatMap(([, kind, data = '']) => (kind === 'CNAME' ? dnsName(data) : [])),
    addresses: records.flatMap(([, kind, data = '']) => (kind === 'CNAME' ? [] : data)),
  });
}

export const blocky: LogFormat = {
  name: NAME,

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    return (line) => {
      if (ROW.test(line)) {
        // A cell with a tab in it is quoted.
        const cells = line.replace(/\t"(?:[^"]|"")*"/g, '\t"').split('\t');
        emit(Object.fromEntries(COLUMNS.map((column, index) => [column, cells[index]])), timeOf(cells[0] ?? ''), sink);
        return true;
      }
      const [start, prefix = ''] = CONSOLE.exec(line) ?? [];
      if (!start) return HOUSEKEEPING.test(line);
      const parts = line.slice(start.length).split(KEY);
      // The answer comes first in the line, so a key forged inside the answer is overwritten by the real one.
      const pairs = parts.flatMap((key, index) =>
        index % 2 ? [[key, parts[index + 1]?.replace(/^"(.*)"$/, '$1')]] : [],
      );
      emit(Object.fromEntries(pairs), timeOf(prefix), sink);
      return true;
    };
  },
};

export const blockyJson: LogFormat = {
  name: NAME,
  json: (sink, site) => (record) => {
    if (record.msg !== 'query resolved') return 'prefix' in record && 'level' in record && 'msg' in record;
    emit(record, fieldTime(record.time, site.clock), sink);
    return true;
  },
};
