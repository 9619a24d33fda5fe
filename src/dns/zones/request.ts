import type { Clock } from '../../core/time.js';
import type { Zone, ZoneSource } from '../../publish/zones/zone.js';
import { CLASS, FLAG, OPCODE, RCODE, TYPE } from '../wire.js';
import { withOpt } from './edns.js';
import { type Heading, message } from './message.js';
import type { Refusal } from './monitor.js';
import { parseQuery } from './query.js';
import { type Signer, type Verification, verify } from './tsig.js';

export interface Peer {
  /** The peer's IP address, in canonical form. */
  address: string;
  transport: 'udp' | 'tcp';
}

export interface Accepted {
  kind: 'soa' | 'transfer';
  zone: Zone;
  /** For an IXFR, the serial that the secondary has. */
  serial: number | undefined;
  heading: Heading;
  sign: Signer;
}

export interface Refused {
  kind: 'refused';
  reason: Refusal;
  reply: Buffer;
  /** The zone that was asked for, if there is one. */
  zone: Zone | undefined;
}

export function errorMessage(heading: Heading, rcode: number): Buffer {
  return message({ ...heading, flags: (heading.flags & ~FLAG.authoritative) | rcode });
}

function enclosingZone(labels: string[], source: ZoneSource): Zone | undefined {
  for (let start = 0; start < labels.length; start++) {
    const zone = source.find(labels.slice(start).join('.'));
    if (zone) return zone;
  }
  return undefined;
}

/** Decides whether to accept or refuse a request, without reading the store. */
export function admit(bytes: Buffer, peer: Peer, source: ZoneSource, clock: Clock): Accepted | Refused {
  const query = parseQuery(bytes);
  const flags = bytes.readUInt16BE(2);
  const isQuery = (flags & FLAG.opcode) === OPCODE.query;
  const bare: Heading = {
    id: bytes.readUInt16BE(0),
    flags: FLAG.response | FLAG.authoritative | (flags & (FLAG.opcode | FLAG.recursionDesired)),
    question: Buffer.alloc(0),
  };
  const heading = query ? { ...bare, question: query.question } : bare;
  let tsig: Verification | undefined;

  const name = query?.labels.join('.') ?? '';
  const zone = query?.signature ? enclosingZone(query.labels, source) : source.find(name);
  const sign: Signer = (answer) => {
    const extended = withOpt(answer, query?.edns);
    return tsig ? tsig.sign(extended) : extended;
  };

  function refuse(reason: Refusal, rcode: number): Refused {
    const reply = sign(errorMessage(heading, rcode));
    // A compressed TSIG key name is echoed in full, which could amplify an attack. So if the sender lacks the key and
    // the reply would be longer than the request, the TSIG record is left out.
    const fits = tsig?.hasKey || reply.length <= bytes.length;
    return { kind: 'refused', reason, zone, reply: fits ? reply : withOpt(errorMessage(heading, rcode), query?.edns) };
  }

  if (!query) return isQuery ? refuse('malformed', RCODE.formErr) : refuse('not_implemented', RCODE.notImp);
  if (query.signature) {
    tsig = verify(query.signature, zone?.keys ?? [], clock);
    if (!tsig) return refuse('malformed', RCODE.formErr);
    if (tsig.fault) return refuse(zone ? tsig.fault : 'unknown_zone', RCODE.notAuth);
  }
  // The error is BADVERS, whose code goes in the OPT record. The header's part of that code is 0.
  if (query.edns?.version) return refuse('not_implemented', RCODE.noError);
  if (!isQuery || (query.type === TYPE.axfr && peer.transport === 'udp'))
    return refuse('not_implemented', RCODE.notImp);
  if (query.type === TYPE.ixfr && query.serial === undefined) return refuse('malformed', RCODE.formErr);
  if (zone?.name !== name) return refuse('unknown_zone', RCODE.refused);
  const asksTransfer = query.type === TYPE.axfr || query.type === TYPE.ixfr;
  if (query.class !== CLASS.in || !(asksTransfer || query.type === TYPE.soa))
    return refuse('other_question', RCODE.refused);
  const kind = asksTransfer && peer.transport === 'tcp' ? 'transfer' : 'soa';
  if (kind === 'transfer' && !tsig && !zone.from.has(peer.address)) return refuse('not_allowed', RCODE.refused);
  return { kind, zone, serial: query.serial, heading, sign };
}
