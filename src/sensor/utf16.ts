import type { Framing } from './dnstap/frames.js';

/** Cuts a log that Windows saved as UTF-16 into whole lines. Returns undefined if the log has no byte-order mark. */
export function utf16Framing(start: Buffer): Framing | undefined {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[start.toString('hex', 0, 2)];
  if (!encoding) return undefined;
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  return (bytes, isLast) => {
    const text = decoder.decode(bytes.subarray(0, bytes.length & ~1));
    const lines = isLast ? text : text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1);
    return { length: 2 * lines.length, lines, controls: [], isBroken: false };
  };
}
