import { hash, randomBytes, randomInt } from 'node:crypto';

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

/** A secret has 190 random bits. It uses only letters and digits, so that a double click selects all of it. */
export function newSecret(prefix: string): string {
  return prefix + Array.from({ length: 32 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}

/** A fast hash is enough, since nobody can guess a random secret of this length. */
export function hashOf(secret: string): string {
  return hash('sha256', secret);
}

export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(6).toString('hex')}`;
}

export function newSensorToken(): { token: string; hash: string } {
  const token = newSecret('sn_');
  return { token, hash: hashOf(token) };
}

export function newProfileSecrets(): { token: string; tsigSecret: string } {
  return { token: newSecret('lt_'), tsigSecret: randomBytes(32).toString('base64') };
}

/** A resolver id is used as a label in a DNS name, so it has only digits and lower-case letters. */
export function newResolverSecrets(): { resolverId: string; linkSecret: string } {
  return { resolverId: randomBytes(12).toString('hex'), linkSecret: randomBytes(20).toString('hex') };
}
