import { isIP } from 'node:net';
import { canonicalAddress } from '../../core/address.js';
import { fieldTime } from '../../core/dates.js';
import { isObject, listOf, objectsIn, textOf } from '../documents/json/values.js';
import { dnsName, type JsonLine, type LogFormat, type Sink, type Site } from './events.js';
import { emitReply } from './reply.js';

const NAME = 'Sysmon';
const NAME_ERROR = ['9003', 'DNS_ERROR_RCODE_NAME_ERROR'];
/** The keys, in lower case, under which NXLog, Winlogbeat, Wazuh and the tools for .evtx files nest an event's parts. */
const PARTS = /^(?:event|system|event_?data|winlog|data|win)$/;
const DEEPEST_PART = 4;
const XML_EVENT = /^[^"<]{0,200}<Event[ >].{0,300}?Microsoft-Windows-Sysmon/;
const XML_FIELD = /<(?:Data Name=['"](\w+)['"]|(Computer))>([^<]*)/g;
/** The message that Event Viewer shows. */
const MESSAGE = /^[^"]{0,400}?Dns query:\s+RuleName:/;
const MESSAGE_FIELD = /\s(UtcTime|QueryName|QueryStatus|QueryResults): (.*?)(?=\s+[A-Z]\w+:(?:\s|$)|\s*$)/gm;
/** Captures the computer's name in a line from the Snare agent. */
const SNARE = /(\S+)\s+MSWinEventLog\t/;

/** An event's fields, keyed by name in lower case, because log shippers change the case. */
type Fields = Map<string, unknown>;

function emit(fields: Fields, sink: Sink, site: Site): void {
  const name = dnsName(textOf(fields.get('queryname')));
  if (!name || name === '-') return;
  // The event has no address, so the computer's name is the client.
  const computer = ['computer', 'computer_name', 'computername', 'machinename', 'hostname']
    .map((key) => textOf(fields.get(key)))
    .find(Boolean);
  const client = computer?.toLowerCase();
  if (client && computer) sink.hostName(client, computer);
  const utc = textOf(fields.get('utctime'));
  const query = {
    name,
    client,
    time: fieldTime(utc ? `${utc.replace(/Z$/, '')}Z` : fields.get('@timestamp'), site.clock),
  };
  sink.query(query);

  const results = textOf(fields.get('queryresults')).split(';');
  emitReply(sink, query, {
    isMissing: NAME_ERROR.includes(textOf(fields.get('querystatus'))),
    aliases: results.flatMap((result) => /^type: +5 (\S+)$/.exec(result)?.[1] ?? []).map(dnsName),
    addresses: answersIn(results.filter((result) => isIP(result))),
  });
}

/**
 * Sysmon lists name servers' addresses after the answers, with nothing between. IPv4 answers often start with `::ffff:`
 * and name servers never do, so the answers end at the last such address. Without one, only the first is used.
 */
function answersIn(addresses: string[]): string[] {
  const count = addresses.findLastIndex((address) => address.startsWith('::ffff:')) + 1;
  return addresses.slice(0, count || 1).flatMap((address) => canonicalAddress(address) ?? []);
}

function addMessage(message: string, fields: Fields): void {
  if (!MESSAGE.test(message)) return;
  for (const [, key = '', value] of message.slice(0, 10_000).matchAll(MESSAGE_FIELD))
    fields.set(key.toLowerCase(), value);
}

function addParts(record: JsonLine, fields: Fields, depth: number): void {
  for (const [spelt, value] of Object.entries(record)) {
    const key = spelt.toLowerCase();
    if (isObject(value) && PARTS.test(key) && depth < DEEPEST_PART) addParts(value, fields, depth + 1);
    else fields.set(key, value);
  }
}

/** Elastic's pipeline moves the event's fields to its common schema. */
function addCommonSchema({ dns, sysmon }: JsonLine, fields: Fields): void {
  if (!isObject(dns) || !isObject(dns.question)) return;
  const aliases = objectsIn(dns.answers).flatMap(({ type, data }) =>
    type === 'CNAME' ? `type: 5 ${textOf(data)}` : [],
  );
  fields.set('queryname', dns.question.name);
  fields.set('queryresults', [...aliases, ...listOf(dns.resolved_ip)].join(';'));
  if (isObject(sysmon) && isObject(sysmon.dns)) fields.set('querystatus', sysmon.dns.status);
}

/** Reads event 22, which is a program's DNS query. Sysmon's other events count as understood, but are ignored. */
export const sysmonJson: LogFormat = {
  name: NAME,

  json: (sink, site) => (record) => {
    const fields: Fields = new Map();
    addParts(record, fields, 0);
    const isSysmon = ['channel', 'providername', 'sourcename'].some((key) =>
      textOf(fields.get(key)).includes('Sysmon'),
    );
    if (isSysmon && !fields.has('queryname')) addCommonSchema(record, fields);
    if (!fields.has('queryname')) addMessage(textOf(fields.get('message')), fields);
    if (!isSysmon && !(fields.has('queryname') && fields.has('utctime'))) return false;
    emit(fields, sink, site);
    return true;
  },
};

export const sysmon: LogFormat = {
  name: NAME,

  text: (sink, site) => (line) => {
    const fields: Fields = new Map();
    if (XML_EVENT.test(line)) {
      for (const [, key, computer = '', value] of line.matchAll(XML_FIELD))
        fields.set((key ?? computer).toLowerCase(), value);
    } else if (MESSAGE.test(line)) {
      addMessage(line, fields);
      fields.set('computer', SNARE.exec(line.slice(0, 400))?.[1]);
    } else return false;
    emit(fields, sink, site);
    return true;
  },
};
