import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Failure } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import type { Contents, DocumentKind } from './part.js';
import { DOCUMENT_NAMES } from './part.js';

const LONGEST_CONVERSION: number = 30 * SECOND;

export interface ConversionOrder {
  kind: DocumentKind;
  bytes: Uint8Array;
  encoding?: string;
}

/** The converter's answer. A `refusal` is ready to show to the user, and a `fault` is a parser's raw error message. */
export type Conversion = { contents: Contents } | { refusal: string } | { fault: string } | { isTooLarge: true };

/**
 * Turns a document into text in a process of its own. A crafted document can make a parser loop or fill the memory,
 * and only a process can be stopped for either without harm to the server.
 */
export async function convertApart(
  { kind, bytes, encoding = '' }: ConversionOrder,
  timeLimit: number = LONGEST_CONVERSION,
): Promise<Contents> {
  const child = fork(new URL('./converter.js', import.meta.url), [kind, encoding], {
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    // The document is untrusted, so the converter gets no environment variables, which may hold secrets.
    env: {},
    execArgv: [],
    timeout: timeLimit,
    killSignal: 'SIGKILL',
  });
  let conversion = undefined as Conversion | undefined;
  child.once('message', (message: Conversion) => {
    conversion = message;
  });
  // A converter that ends early closes its input, and the cause is reported below.
  child.stdin?.on('error', () => undefined).end(bytes);
  await once(child, 'close');
  if (conversion && 'contents' in conversion) return conversion.contents;
  const what = `The ${DOCUMENT_NAMES[kind]}`;
  const remedy = 'save its text or its table to a file, and import that';
  if (!conversion && child.killed)
    throw new Failure(`${what} takes more than ${timeLimit / SECOND} seconds to read, which is the limit; ${remedy}.`);
  if (!conversion || 'isTooLarge' in conversion)
    throw new Failure(`${what} needs more than 1 GB of memory to read, which is the limit; ${remedy}.`);
  if ('refusal' in conversion) throw new Failure(conversion.refusal);
  throw new Failure(
    `${what} is damaged, cut off or locked with a password (${excerpt(conversion.fault, 120)}); fetch it again, or ${remedy}.`,
  );
}
