import type { Writable } from 'node:stream';

/** Settles when the stream's buffer has drained, or the stream has closed. */
export function drained(stream: Writable): Promise<void> {
  return new Promise((resolve) => {
    const settle = (): void => {
      stream.off('drain', settle).off('close', settle);
      resolve();
    };
    if (stream.destroyed) resolve();
    else stream.on('drain', settle).on('close', settle);
  });
}
