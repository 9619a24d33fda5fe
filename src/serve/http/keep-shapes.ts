import { executionAsyncResource } from 'node:async_hooks';
import type { Server } from 'node:http';

const kept = new WeakMap<Server, object[]>();

/**
 * Keeps one response and one of `process.nextTick`'s internal objects alive. If no such object is alive during a quiet
 * moment, V8 collects their hidden classes, and from then on builds each object the slow way. That costs a tenth of a
 * lookup's time.
 */
export function keepShapes(server: Server): void {
  const objects: object[] = [];
  kept.set(server, objects);
  process.nextTick(() => objects.push(executionAsyncResource()));
  server.once('request', (_request, response) => objects.push(response));
}
