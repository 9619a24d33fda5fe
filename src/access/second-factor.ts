// Time-based one-time passwords (RFC 6238), and recovery codes for a lost device.
import { Secret, TOTP } from 'otpauth';
import { Failure, Throttled } from '../core/failure.js';
import { plural, words } from '../core/text.js';
import { DAY, MINUTE, SECOND } from '../core/time.js';
import { deleteSecondFactor, hasSecondFactor, secondFactorOf } from '../store/second-factors.js';
import { deleteSignIns } from '../store/sign-ins.js';
import type { Session, Store } from '../store/store.js';
import type { Account, SecondFactor } from '../store/tables/access.js';
import { hashOf } from './secrets.js';

const RECOVERY_CODES = 10;

/** After this many wrong codes in a row, the person gets one more try after each wait. */
const FREE_TRIES = 5;
const WAIT: number = 15 * MINUTE;

/** The password was right, and the person must now also give a code. */
export class CodeNeeded extends Failure {
  constructor() {
    super('Enter the code from your authenticator app, or a recovery code.');
  }
}

/**
 * Returns a new secret for the person's authenticator app. Sign-in requires a code only after `confirmSecondFactor` has
 * accepted one.
 */
export async function beginSecondFactor(session: Session, person: Account): Promise<{ secret: string; uri: string }> {
  if (await hasSecondFactor(session, person.id))
    throw new Failure('You have a second factor already; remove that one first.');
  const secret = new Secret({ size: 20 }).base32;
  await session.upsert('secondFactors', [
    { personId: person.id, secret, confirmed: 0, lastStep: 0, recoveryHashes: '', failures: 0, failedAt: 0 },
  ]);
  return { secret, uri: new TOTP({ issuer: 'Reefbell', label: person.email, secret }).toString() };
}

/** Turns the second factor on if the code is right, and returns the recovery codes. */
export async function confirmSecondFactor(
  session: Session,
  personId: string,
  code: string,
  now: number,
): Promise<string[]> {
  const factor = await secondFactorOf(session, personId);
  if (factor?.confirmed !== 0)
    throw new Failure('No second factor is waiting to be confirmed; start the set-up again.');
  const spent = spend(factor, code, now);
  if (!spent) throw new Failure("That code is wrong. Check that the device's clock is right, and try its next code.");
  return saveWithNewCodes(session, { ...spent, confirmed: 1 });
}

export async function renewRecoveryCodes(session: Session, personId: string): Promise<string[]> {
  const factor = await secondFactorOf(session, personId);
  if (!factor?.confirmed) throw new Failure('You have no second factor; set one up first.');
  return saveWithNewCodes(session, factor);
}

/** A recovery code has 80 random bits and can't be guessed, so a fast hash is enough. */
async function saveWithNewCodes(session: Session, factor: SecondFactor): Promise<string[]> {
  const codes = Array.from({ length: RECOVERY_CODES }, () => new Secret({ size: 10 }).base32.toLowerCase());
  await session.upsert('secondFactors', [{ ...factor, recoveryHashes: codes.map(hashOf).join(' ') }]);
  return codes.map((code) => code.replace(/(.{4})(?=.)/g, '$1-'));
}

/** Returns the factor with the code marked as used, or undefined if the code is wrong or was used before. */
function spend(factor: SecondFactor, typed: string, now: number): SecondFactor | undefined {
  const code = typed.replace(/[\s-]/g, '').toLowerCase();
  const hashes = words(factor.recoveryHashes);
  const unused = hashes.filter((hash) => hash !== hashOf(code));
  if (unused.length < hashes.length) return { ...factor, recoveryHashes: unused.join(' '), failures: 0 };
  const totp = new TOTP({ secret: factor.secret });
  // The step before and the step after count too, because clocks differ and people type slowly.
  const offset = /^\d{6}$/.test(code) ? totp.validate({ token: code, timestamp: now, window: 1 }) : null;
  const step = totp.counter({ timestamp: now }) + (offset ?? 0);
  // A `lastStep` over a day ahead was stored while the server's clock was wrong, and must not lock the person out.
  const isUsed = step <= factor.lastStep && factor.lastStep - step <= DAY / SECOND / totp.period;
  return offset === null || isUsed ? undefined : { ...factor, lastStep: step, failures: 0 };
}

/** Fails unless the person has no second factor, or gives a right code that has not been used. */
export async function requireCode(
  store: Store,
  personId: string,
  code: string | undefined,
  now: number,
): Promise<void> {
  if (!(await hasSecondFactor(store, personId))) return;
  if (!code) throw new CodeNeeded();
  // The transaction returns the refusal, because throwing it would roll back the count of wrong tries.
  const refusal = await store.write(async (session) => {
    const factor = await secondFactorOf(session, personId);
    if (!factor?.confirmed) return undefined;
    const left = factor.failedAt + WAIT - now;
    if (factor.failures >= FREE_TRIES && left > 0 && left < 2 * WAIT)
      return new Throttled(
        `Too many codes were wrong; try again in ${plural(Math.ceil(left / MINUTE), 'minute')}.`,
        left,
      );
    const spent = spend(factor, code, now);
    await session.upsert('secondFactors', [spent ?? { ...factor, failures: factor.failures + 1, failedAt: now }]);
    return spent ? undefined : new Failure("That code is wrong or has been used; try the app's next code.");
  });
  if (refusal) throw refusal;
}

/** Whoever found a lost device may be signed in, so every sign-in ends too. */
export async function resetSecondFactor(session: Session, personId: string): Promise<void> {
  await deleteSecondFactor(session, personId);
  await deleteSignIns(session, 'accountId', personId);
}
