import { SECOND } from '../../core/time.js';
import type { LogFormat } from './events.js';
import { Fields, wireName } from './protobuf.js';
import { Queries } from './queries.js';
import { emitReply } from './reply.js';

/** A protobuf message reaches the reader as a line of text: this prefix, and then the message in base64. */
export const POWERDNS_LINE = 'powerdns-message ';

/** Field numbers and values of dnsmessage.proto. */
const MESSAGE = { type: 1, client: 6, seconds: 9, id: 11, question: 12, reply: 13 };
const QUESTION = { name: 1 };
const REPLY = { code: 1, records: 2, policyKind: 10 };
const RECORD = { type: 2, data: 5 };
const QUERY = 1;
const RESPONSE = 2;
/** The kinds of policy that block a name: Drop, NXDOMAIN, NODATA and Custom. */
const BLOCKING_KINDS = [2, 3, 4, 6];

const TYPE = { a: 1, cname: 5, aaaa: 28 };
const NXDOMAIN = 3;

/** Reads what `protobufServer` sends. PowerDNS Recursor's dnstap is no use, as it has only queries to other servers. */
export const powerDnsProtobuf: LogFormat = {
  name: 'PowerDNS Recursor',

  text(sink, site) {
    const queries = new Queries(sink);
    return (line) => {
      if (!line.startsWith(POWERDNS_LINE)) return false;
      const message = new Fields(Buffer.from(line.slice(POWERDNS_LINE.length), 'base64'));
      const type = message.number(MESSAGE.type);
      const name = wireName(message.message(MESSAGE.question).text(QUESTION.name));
      if (!name || (type !== QUERY && type !== RESPONSE)) return type > 0;
      const time = message.number(MESSAGE.seconds) * SECOND || site.clock();
      const query = { name, client: message.address(MESSAGE.client), time };
      queries.see(`${query.client} ${message.number(MESSAGE.id)} ${name}`, type === RESPONSE, query);
      if (type === QUERY) return true;

      const reply = message.message(MESSAGE.reply);
      const records = reply.messages(REPLY.records);
      const ofType = (...types: number[]): Fields[] =>
        records.filter((record) => types.includes(record.number(RECORD.type)));
      emitReply(sink, query, {
        isBlocked: BLOCKING_KINDS.includes(reply.number(REPLY.policyKind)),
        isMissing: reply.number(REPLY.code) === NXDOMAIN,
        aliases: ofType(TYPE.cname).map((record) => wireName(record.text(RECORD.data))),
        addresses: ofType(TYPE.a, TYPE.aaaa).flatMap((record) => record.address(RECORD.data) ?? []),
      });
      return true;
    };
  },
};
