// The program that convert-apart.ts starts. It takes a document on standard input, and sends its contents back.
import { buffer } from 'node:stream/consumers';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { Failure, messageOf } from '../../core/failure.js';
import type { Conversion, ConversionOrder } from './convert-apart.js';
import { openDocument } from './open.js';

const MOST_MEMORY: number = 2 ** 30;
const CHECK_EVERY_MS = 50;

function finish(conversion: Conversion): void {
  process.send?.(conversion, () => process.kill(process.pid, 'SIGKILL'));
}

if (isMainThread) {
  const [kind, encoding] = process.argv.slice(2);
  // A parser blocks its thread until it is done, so it runs on a worker while the main thread watches the memory.
  const worker = new Worker(new URL(import.meta.url), {
    workerData: { kind, encoding: encoding || undefined, bytes: await buffer(process.stdin) },
  });
  worker.on('message', finish).on('error', (error) => finish({ fault: messageOf(error) }));
  setInterval(() => process.memoryUsage.rss() > MOST_MEMORY && finish({ isTooLarge: true }), CHECK_EVERY_MS);
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
} else {
  const { kind, encoding, bytes }: ConversionOrder = workerData;
  const conversion = await openDocument(kind, Buffer.from(bytes), encoding).then(
    (contents): Conversion => ({ contents }),
    (error: unknown): Conversion =>
      error instanceof Failure ? { refusal: error.message } : { fault: messageOf(error) },
  );
  parentPort?.postMessage(conversion);
}
