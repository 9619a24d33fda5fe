import { distinct } from '../../core/collections.js';

const MOST_HOSTS = 5;
const IN_URL =
  /\b(?:https?|t?ftps?|ldaps?|rmi|dns|iiop|corba|nis):\/\/(?:[^\s/@]{0,100}@)?(?:\$\{[^}]{0,80}\}\.?)*([\w.-]{4,253})/gi;
/** A download with no scheme needs a path after its host, or it could be the name of the file to write. */
const AFTER_COMMAND = /\b(?:wget|curl)\s+(?:-[\w-]+\s+){0,4}([\w-]+(?:\.[\w-]+)+)(?::\d+)?\//gi;

/** The hosts that a command or an exploit fetches from or calls back to. The attacker chose them, so they are hints. */
export function hostsInPayload(payload: string): string[] {
  const found = [IN_URL, AFTER_COMMAND].flatMap((pattern) => [...payload.slice(0, 20_000).matchAll(pattern)]);
  return distinct(found.map((match) => match[1] ?? '')).slice(0, MOST_HOSTS);
}
