import { Failure } from '../core/failure.js';

const SHORTEST = 8;

/** Argon2id with the library's defaults, which are OWASP's. It runs off the serving thread. */
export async function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST) throw new Failure(`A password needs ${SHORTEST} characters or more.`);
  return (await import('@node-rs/argon2')).hash(password.normalize('NFKC'));
}

/** Takes as long with no hash, so that the time doesn't tell which accounts exist. */
export async function isPassword(password: string, stored: string | null | undefined): Promise<boolean> {
  const { hash, verify } = await import('@node-rs/argon2');
  if (stored) return verify(stored, password.normalize('NFKC'));
  await hash(password);
  return false;
}
