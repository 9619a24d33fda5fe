import { createHmac, timingSafeEqual } from 'node:crypto';
import { type Clock, SECOND } from '../../core/time.js';
import type { Zone } from '../../publish/zones/zone.js';
import { CLASS, TYPE, unsigned, wireName, withLength } from '../wire.js';
import type { Signature } from './query.js';

const ALGORITHM: Buffer = wireName('hmac-sha256');
const MAC_BYTES = 32;
const FUDGE = 300;
const NOTHING: Buffer = Buffer.alloc(0);
const CLASS_AND_TTL: Buffer = Buffer.concat([unsigned(CLASS.any, 2), unsigned(0, 4)]);
const ERRORS = { bad_signature: 16, bad_key: 17, bad_time: 18, bad_truncation: 22 } as const;

export type TsigFault = keyof typeof ERRORS;

/** Adds a TSIG record to each message of one answer, in order. */
export type Signer = (message: Buffer) => Buffer;

export interface Verification {
  fault: TsigFault | undefined;
  /** Whether the sender has the key, as it does when only its clock is wrong. */
  hasKey: boolean;
  sign: Signer;
}

type Fields = Omit<Signature, 'mac' | 'originalId' | 'covered'>;

function timers({ time, fudge }: Fields): Buffer[] {
  return [unsigned(time, 6), unsigned(fudge, 2)];
}

function variables(fields: Fields): Buffer[] {
  const { keyName, algorithm, error, other } = fields;
  return [keyName, CLASS_AND_TTL, algorithm, ...timers(fields), unsigned(error, 2), withLength(other)];
}

function digest(secret: Buffer, parts: Buffer[]): Buffer {
  const hmac = createHmac('sha256', secret);
  for (const part of parts) hmac.update(part);
  return hmac.digest();
}

function withRecord(message: Buffer, fields: Fields, mac: Buffer): Buffer {
  const { keyName, algorithm, error, other } = fields;
  const id = message.subarray(0, 2);
  const data = Buffer.concat([
    algorithm,
    ...timers(fields),
    withLength(mac),
    id,
    unsigned(error, 2),
    withLength(other),
  ]);
  const signed = Buffer.concat([message, keyName, unsigned(TYPE.tsig, 2), CLASS_AND_TTL, withLength(data)]);
  signed.writeUInt16BE(message.readUInt16BE(10) + 1, 10);
  return signed;
}

function signer(request: Signature, secret: Buffer | undefined, fault: TsigFault | undefined, clock: Clock): Signer {
  let prior = request.mac;
  return (message) => {
    const now = Math.floor(clock() / SECOND);
    const fields: Fields = { ...request, time: now, fudge: FUDGE, error: fault ? ERRORS[fault] : 0, other: NOTHING };
    // For BADTIME the reply repeats the sender's time, so that it can be verified, and gives ours as "other data".
    if (fault === 'bad_time')
      Object.assign(fields, { time: request.time, fudge: request.fudge, other: unsigned(now, 6) });
    if (!secret) return withRecord(message, fields, NOTHING);
    prior = digest(secret, [
      withLength(prior),
      message,
      ...(prior === request.mac ? variables(fields) : timers(fields)),
    ]);
    return withRecord(message, fields, prior);
  };
}

/**
 * Checks the key, the MAC, the time and truncation, in the order of RFC 8945, section 5.2. Returns undefined if the
 * MAC's length is invalid, which is a format error.
 */
export function verify(request: Signature, keys: Zone['keys'], clock: Clock): Verification | undefined {
  const result = (fault: TsigFault | undefined, secret?: Buffer): Verification => ({
    fault,
    hasKey: secret !== undefined,
    sign: signer(request, secret, fault, clock),
  });
  const named = keys.filter(({ name }) => wireName(name).equals(request.keyName));
  if (named.length === 0 || !request.algorithm.equals(ALGORITHM)) return result('bad_key');
  const { mac } = request;
  if (mac.length > MAC_BYTES || mac.length < MAC_BYTES / 2) return undefined;

  const original = Buffer.from(request.covered);
  original.writeUInt16BE(request.originalId, 0);
  original.writeUInt16BE(original.readUInt16BE(10) - 1, 10);
  const parts = [original, ...variables(request)];
  const key = named.find(({ secret }) => timingSafeEqual(digest(secret, parts).subarray(0, mac.length), mac));
  if (!key) return result('bad_signature');
  if (Math.abs(Math.floor(clock() / SECOND) - request.time) > request.fudge) return result('bad_time', key.secret);
  return result(mac.length < MAC_BYTES ? 'bad_truncation' : undefined, key.secret);
}
