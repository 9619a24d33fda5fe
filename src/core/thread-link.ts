import type { MessagePort, Worker } from 'node:worker_threads';
import { Failure, messageOf, Unavailable } from './failure.js';

/** The other thread's functions, as this thread calls them. Arguments and results are copied, so they are plain data. */
export type Remote<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** A worker, or one end of a message channel. */
type Port = Worker | MessagePort;

type Message = { id: number } & (
  | { name: string; args: unknown[] }
  | { result: unknown }
  | { error: unknown; isFailure: boolean }
);

/**
 * Joins two threads that stay running. Each side gives its own functions and gets the other's. Calls start in the order
 * in which they were made. Once the other thread has ended, calls fail.
 */
export function linkThreads<Theirs>(port: Port, own: object): Remote<Theirs> {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  let lastId = 0;
  let ending: Error | undefined;

  async function serve(id: number, name: string, args: unknown[]): Promise<void> {
    try {
      port.postMessage({ id, result: await Reflect.apply(Reflect.get(own, name), own, args) } satisfies Message);
    } catch (error) {
      port.postMessage({ id, error, isFailure: error instanceof Failure } satisfies Message);
    }
  }

  port.on('message', (message: Message) => {
    if ('name' in message) return void serve(message.id, message.name, message.args);
    const caller = waiting.get(message.id);
    waiting.delete(message.id);
    // An error loses its class on the way to another thread, so a `Failure` is rebuilt here.
    if ('error' in message) caller?.reject(message.isFailure ? new Failure(messageOf(message.error)) : message.error);
    else caller?.resolve(message.result);
  });
  for (const event of ['exit', 'close']) {
    port.on(event, () => {
      ending = new Unavailable('The other thread has ended.');
      for (const { reject } of waiting.values()) reject(ending);
    });
  }

  function call(name: string, args: unknown[]): Promise<unknown> {
    const result = new Promise((resolve, reject) => {
      if (ending) return reject(ending);
      waiting.set(++lastId, { resolve, reject });
      port.postMessage({ id: lastId, name, args } satisfies Message);
    });
    // Many calls are never awaited. They fail only if a thread ends, which is reported elsewhere, so ignore that here.
    result.catch(() => undefined);
    return result;
  }
  // Without the exception for `then`, awaiting the link itself would call the other thread.
  const get = (_target: object, name: string): unknown =>
    name === 'then' ? undefined : (...args: unknown[]) => call(name, args);
  return new Proxy({}, { get }) as Remote<Theirs>;
}
