import { ConnectionError } from '../../src/client/errors.js';
import { Transport } from '../../src/client/transport.js';
import type { EndpointName, InputOf, OutputOf } from '../../src/contract/dashboard/endpoints.js';
import { DASHBOARD_HEADER } from '../../src/contract/dashboard/pages.js';
import { BASE } from './router.js';

/** Long, because an import or the removal of a feed answers when it is done. */
const transport = new Transport({ server: BASE, timeout: 10 * 60_000 });

/** Sent on the window after anything that could change what is shown. */
export const CHANGED = 'reefbell-changed';

export async function ask<Name extends EndpointName>(
  name: Name,
  input: InputOf<Name>,
  upload?: Blob,
): Promise<OutputOf<Name>> {
  const [method = '', path = ''] = name.split(' ');
  const given = method === 'POST' ? { body: input } : { query: input as Record<string, string>, body: upload };
  return transport.json(path, { method, headers: { [DASHBOARD_HEADER]: '1' }, ...given });
}

/** Asks for a change, and has everything on the page read again. */
export async function change<Name extends EndpointName>(
  name: Name,
  input: InputOf<Name>,
  upload?: Blob,
): Promise<OutputOf<Name>> {
  try {
    return await ask(name, input, upload);
  } finally {
    dispatchEvent(new Event(CHANGED));
  }
}

export function describeError(error: unknown): string {
  if (error instanceof ConnectionError) return "The service doesn't answer.";
  const message = error instanceof Error ? error.message : String(error);
  return `${message.replace(/\.$/, '')}.`;
}
