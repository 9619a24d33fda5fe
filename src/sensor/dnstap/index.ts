import { createServer, type Socket } from 'node:net';
import { causeOf } from '../../core/failure.js';
import type { Site } from '../../formats/logs/events.js';
import type { Chunk, Input } from '../chunks.js';
import { CONTROL, controlFrame, type Framing, framingOf, SIGNATURE_SIZE } from './frames.js';
import { listen } from './listen.js';

export const MOST_CONNECTIONS = 128;
/**
 * The sensor stops reading when this many bytes are waiting. Resolvers then queue or drop messages, but still answer.
 */
export const MOST_WAITING: number = 8 * 2 ** 20;
const CHUNK_SIZE: number = 2 ** 20;

/** Listens for dnstap, or PowerDNS's own stream, on a Unix socket or on `ADDRESS:PORT` of loopback. */
export async function dnstapInput(place: string, site: Pick<Site, 'warn'>): Promise<Input> {
  const sockets = new Set<Socket>();
  const waiting: string[] = [];
  let waitingSize = 0;

  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    receive(socket, site, (lines) => {
      const last = waiting.at(-1);
      if (last !== undefined && last.length < CHUNK_SIZE) waiting[waiting.length - 1] = last + lines;
      else waiting.push(lines);
      waitingSize += lines.length;
      if (waitingSize < MOST_WAITING) return;
      socket.pause();
      site.warn('dnstap messages come faster than they are read, and the resolver may drop some.');
    });
  });
  server.maxConnections = MOST_CONNECTIONS;
  server.on('drop', () => site.warn(`dnstap has ${MOST_CONNECTIONS} connections, and refuses more.`));
  await listen(server, place);
  server.on('error', (error) => site.warn(`dnstap can't take a connection: ${causeOf(error)}`));

  return {
    ended: false,

    async close(): Promise<void> {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },

    async *chunks(): AsyncGenerator<Chunk> {
      // Yield only what is waiting now, so that a busy resolver can't starve the logs.
      for (let left = waiting.length; left > 0; left--) {
        const lines = waiting.shift() ?? '';
        waitingSize -= lines.length;
        if (waitingSize < MOST_WAITING) for (const socket of sockets) socket.resume();
        // All connections count as one log, since a query and its reply may come on different connections.
        yield { log: server, header: () => [], bytes: Buffer.from(lines, 'latin1'), pass: () => undefined };
      }
    },
  };
}

/** Reads one connection. A sender that opens with READY waits for ACCEPT, and for FINISH after its STOP. */
function receive(socket: Socket, site: Pick<Site, 'warn'>, onLines: (lines: string) => void): void {
  let rest: Buffer = Buffer.alloc(0);
  let framing: Framing | undefined;
  let expectsAnswers = false;

  socket.on('data', (more: Buffer) => {
    if (socket.writableEnded) return;
    rest = Buffer.concat([rest, more]);
    if (!framing && rest.length < SIGNATURE_SIZE) return;
    framing ??= framingOf(rest);
    const frames = framing?.(rest);
    if (frames?.lines) onLines(frames.lines);
    if (!frames || frames.isBroken) {
      site.warn('Closed a connection that sent something other than dnstap.');
      socket.destroy();
      return;
    }
    rest = rest.subarray(frames.length);
    if (!expectsAnswers && frames.controls.includes(CONTROL.ready)) {
      expectsAnswers = true;
      socket.write(controlFrame(CONTROL.accept));
    }
    if (expectsAnswers && frames.controls.includes(CONTROL.stop))
      socket.end(controlFrame(CONTROL.finish), () => socket.destroy());
  });
}
