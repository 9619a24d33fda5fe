import { ApiError, ConnectionError } from '../../src/client/errors.js';
import { type Request, Transport } from '../../src/client/transport.js';
import type { EndpointName, InputOf, OutputOf } from '../../src/contract/dashboard/endpoints.js';
import { ACCOUNT_HEADER, DASHBOARD_HEADER } from '../../src/contract/dashboard/pages.js';
import { openAccountId } from './open-account.js';
import { BASE } from './router.js';
import { forPage } from './wording.js';

/** The timeout is long because the server answers an import, or the removal of a feed, only when the work is done. */
const transport = new Transport({ server: BASE, timeout: 10 * 60_000 });

/** This event fires on the window after any request that could have changed the data on the page. */
export const CHANGED = 'reefbell-changed';

/** This event fires on the window just before a request for a change is sent. */
export const CHANGING = 'reefbell-changing';

export function send<Answer>(path: string, request: Request): Promise<Answer> {
  return transport.json(path, { ...request, headers: { [DASHBOARD_HEADER]: '1', [ACCOUNT_HEADER]: openAccountId() } });
}

export function ask<Name extends EndpointName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  const [method = '', path = ''] = name.split(' ');
  return send(path, { method, ...(method === 'POST' ? { body: input } : { query: input }) });
}

/** Runs work that changes data on the server, and then makes the page reload its data, even if the work failed. */
export async function changing<Result>(work: () => Promise<Result>): Promise<Result> {
  dispatchEvent(new Event(CHANGING));
  try {
    return await work();
  } catch (error) {
    // The server may have carried out the request even though its answer was lost.
    const isLost = error instanceof ConnectionError || (error instanceof ApiError && error.status === 504);
    throw isLost ? new Error("The service doesn't answer, so this may or may not have been done") : error;
  } finally {
    dispatchEvent(new Event(CHANGED));
  }
}

export function change<Name extends EndpointName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  return changing(() => ask(name, input));
}

export function describeError(error: unknown): string {
  if (error instanceof ConnectionError) return "The service doesn't answer.";
  const message = forPage(error instanceof Error ? error.message : String(error));
  return `${message.replace(/\.$/, '')}.`;
}
