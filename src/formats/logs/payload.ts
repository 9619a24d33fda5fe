import { distinct } from '../../core/collections.js';

const MOST_HOSTS = 5;
const IN_URL =
  /\b(?:https?|t?ftps?|ldaps?|rmi|dns|iiop|corba|nis):\/\/(?:[^\s/@]{0,100}@)?(?:\$\{[^}]{0,80}\}\.?)*([\w.-]{4,253})/gi;
/** A URL without a scheme must have a path after its host. Otherwise it could be the name of the output file. */
const AFTER_COMMAND = /\b(?:wget|curl)\s+(?:-[\w-]+\s+){0,4}([\w-]+(?:\.[\w-]+)+)(?::\d+)?\//gi;

/** Finds the hosts that a command or exploit contacts. The attacker chose them, so they are only weak evidence. */
export function hostsInPayload(payload: string): string[] {
  const found = [IN_URL, AFTER_COMMAND].flatMap((pattern) => [...payload.slice(0, 20_000).matchAll(pattern)]);
  return distinct(found.map((match) => match[1] ?? '')).slice(0, MOST_HOSTS);
}
