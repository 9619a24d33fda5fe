import { Failure } from '../core/failure.js';

const SHORTEST = 8;

/** Uses Argon2id with the library's defaults, which follow OWASP's advice. The hashing runs off the main thread. */
export async function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST) throw new Failure(`A password needs ${SHORTEST} characters or more.`);
  return (await import('@node-rs/argon2')).hash(password.normalize('NFKC'));
}

/** The check takes as long when no hash is stored, so that its duration doesn't reveal which accounts exist. */
export async function isPassword(password: string, stored: string | null | undefined): Promise<boolean> {
  const { hash, verify } = await import('@node-rs/argon2');
  if (stored) return verify(stored, password.normalize('NFKC'));
  await hash(password);
  return false;
}
