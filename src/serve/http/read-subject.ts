import { normalise, oddHost, spelledHost } from '../../core/normalise.js';
import { Refusal } from './refusal.js';

/** A name that could never be listed, such as a public suffix, still has an answer: it is not listed. */
export function readDomain(text: string, name: string): string {
  const result = normalise(text);
  if (result.kind === 'domain') return result.subject;
  const reason = result.kind === 'rejected' ? result.reason : 'an address';
  const host = reason === 'public suffix' || reason === 'unknown top-level name' ? spelledHost(text) : oddHost(text);
  if (host) return host;
  throw new Refusal(
    400,
    `${name} must be a domain name, such as bad.example (${result.kind === 'address' ? 'not an address' : reason})`,
  );
}
