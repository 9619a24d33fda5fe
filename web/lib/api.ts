import { ApiError, ConnectionError } from '../../src/client/errors.js';
import { type Request, Transport } from '../../src/client/transport.js';
import type { EndpointName, InputOf, OutputOf } from '../../src/contract/dashboard/endpoints.js';
import { ACCOUNT_HEADER, DASHBOARD_HEADER } from '../../src/contract/dashboard/pages.js';
import { openAccountId } from './open-account.js';
import { BASE } from './router.js';
import { forPage } from './wording.js';

/** Long, because an import or the removal of a feed answers when it is done. */
const transport = new Transport({ server: BASE, timeout: 10 * 60_000 });

/** Sent on the window after anything that could change what is shown. */
export const CHANGED = 'reefbell-changed';

/** Sent on the window when a change is asked for. */
export const CHANGING = 'reefbell-changing';

export function send<Answer>(path: string, request: Request): Promise<Answer> {
  return transport.json(path, { ...request, headers: { [DASHBOARD_HEADER]: '1', [ACCOUNT_HEADER]: openAccountId() } });
}

export function ask<Name extends EndpointName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  const [method = '', path = ''] = name.split(' ');
  return send(path, { method, ...(method === 'POST' ? { body: input } : { query: input }) });
}

/** Has everything on the page read again after the work. */
export async function changing<Result>(work: () => Promise<Result>): Promise<Result> {
  dispatchEvent(new Event(CHANGING));
  try {
    return await work();
  } catch (error) {
    // The request may have arrived, and only its answer have been lost.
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
