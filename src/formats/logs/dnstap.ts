import { AUTHORITATIVE_ANSWER, type DecodedPacket, decode, RECURSION_AVAILABLE } from 'dns-packet';
import { SECOND } from '../../core/time.js';
import type { LogFormat } from './events.js';
import { ForwardedClients } from './forwarded.js';
import { Fields, wireName } from './protobuf.js';
import { Queries } from './queries.js';
import { emitReply, type Reply } from './reply.js';

/** A dnstap frame reaches the reader as a line of text: this prefix, and then the frame in base64. */
export const DNSTAP_LINE = 'dnstap-frame ';

/** Field numbers and values of dnstap.proto. */
const FRAME = { version: 2, message: 14 };
const MESSAGE = { type: 1, client: 4, port: 6, askedAt: 8, query: 10, repliedAt: 12, reply: 14, policy: 15 };
const POLICY = { action: 3 };
const CLIENT_QUERY = 5;
const CLIENT_RESPONSE = 6;
/** The policy actions that block a name: NXDOMAIN, NODATA, DROP and LOCAL_DATA. */
const BLOCKING_ACTIONS = [1, 2, 4, 6];

const RCODE = { noError: 0, nxDomain: 3, refused: 5 };
const CLIENT_SUBNET = 8;
const EXTENDED_ERROR = 15;
/** The Extended DNS Errors (RFC 8914) that mean a block: Forged Answer, Blocked, Censored and Filtered. */
const BLOCKING_ERRORS = [4, 15, 16, 17];
/** These servers also set AA on answers that aren't blocks: BIND for its zones, and CoreDNS for its cache. */
const CLAIMS_AUTHORITY = /bind|coredns|dnsdist|^9\./i;
/** After this many messages with none about a client, the operator is warned that the wrong kind is being sent. */
const PATIENCE = 100;
const NO_CLIENTS =
  "dnstap brings no clients' queries. Turn on the resolver's client messages; PowerDNS Recursor has none, and needs protobufServer instead.";

export const dnstap: LogFormat = {
  name: 'dnstap',

  text(sink, site) {
    const queries = new Queries(sink);
    const forwarded = new ForwardedClients(site);
    let seesClients = false;
    let others = 0;
    return (line) => {
      if (!line.startsWith(DNSTAP_LINE)) return false;
      const frame = new Fields(Buffer.from(line.slice(DNSTAP_LINE.length), 'base64'));
      const message = frame.message(FRAME.message);
      const type = message.number(MESSAGE.type);
      const version = frame.text(FRAME.version);
      if (type !== CLIENT_QUERY && type !== CLIENT_RESPONSE) {
        if (!seesClients && (++others >= PATIENCE || /^(?:pdns-recursor|PowerDNS)/.test(version)))
          site.warn(NO_CLIENTS);
        return type > 0;
      }
      seesClients = true;

      const isReply = type === CLIENT_RESPONSE;
      const bytes = message.bytes(isReply ? MESSAGE.reply : MESSAGE.query);
      if (!bytes) return false;
      const packet = decode(bytes);
      const name = wireName(packet.questions?.[0]?.name ?? '');
      if (!name) return true;
      const seconds = message.number(MESSAGE.askedAt) || message.number(MESSAGE.repliedAt);
      const sender = message.address(MESSAGE.client);
      const key = `${sender} ${message.number(MESSAGE.port)} ${packet.id} ${name}`;
      const client = forwarded[isReply ? 'ofReply' : 'ofQuery'](key, sender, subnetIn(packet));
      const query = { name, client, time: seconds * SECOND || site.clock() };
      queries.see(key, isReply, query);
      if (!isReply) return true;

      const action = message.message(MESSAGE.policy).number(POLICY.action);
      const isBlocked = BLOCKING_ACTIONS.includes(action) || saysBlocked(packet) || looksBlocked(packet, name, version);
      emitReply(sink, query, { ...replyIn(packet), isBlocked });
      return true;
    };
  },
};

function subnetIn({ additionals = [] }: DecodedPacket): string | undefined {
  const options = additionals.flatMap((record) => (record.type === 'OPT' ? record.options : []));
  const subnet = options.find((option) => option.code === CLIENT_SUBNET);
  return subnet && `${subnet.ip}/${subnet.sourcePrefixLength}`;
}

function replyIn({ flags = 0, answers = [] }: DecodedPacket): Reply {
  return {
    isMissing: (flags & 15) === RCODE.nxDomain,
    aliases: answers.flatMap((answer) => (answer.type === 'CNAME' ? wireName(answer.data) : [])),
    addresses: answers.flatMap((answer) => (answer.type === 'A' || answer.type === 'AAAA' ? answer.data : [])),
  };
}

/** Whether the reply says that it is a block, by an extended DNS error or by the policy zone's SOA that BIND adds. */
function saysBlocked({ additionals = [] }: DecodedPacket): boolean {
  return additionals.some((record) => {
    if (record.type !== 'OPT') return record.type === 'SOA';
    const options: { code: number; data?: Buffer }[] = record.options;
    return options.some(
      ({ code, data }) =>
        code === EXTENDED_ERROR && data && data.length >= 2 && BLOCKING_ERRORS.includes(data.readUInt16BE()),
    );
  });
}

/**
 * Guesses from its flags and SOA whether the resolver made up a reply. Unbound never says that it blocked a name, and
 * Knot says so only to EDNS clients.
 */
function looksBlocked({ flags = 0, authorities = [] }: DecodedPacket, name: string, version: string): boolean {
  const code = flags & 15;
  const isOwn = (flags & AUTHORITATIVE_ANSWER) !== 0;
  const recurses = (flags & RECURSION_AVAILABLE) !== 0;
  if (code === RCODE.noError) return isOwn && recurses && !CLAIMS_AUTHORITY.test(version);
  if (code !== RCODE.nxDomain) return code === RCODE.refused;
  // A real NXDOMAIN comes with the SOA of a zone above the name.
  const zone = authorities.find((record) => record.type === 'SOA');
  return zone ? wireName(zone.name) === name : isOwn || !recurses;
}
