import { DNSTAP_LINE } from '../../formats/logs/dnstap.js';
import { POWERDNS_LINE } from '../../formats/logs/powerdns-protobuf.js';

/** Room for a query and a reply of the greatest size. */
const LONGEST_FRAME: number = 2 ** 17 + 4096;
const LONGEST_CONTROL = 512;
/** This many bytes tell one framing from another. */
export const SIGNATURE_SIZE = 12;

export const CONTROL = { accept: 1, start: 2, stop: 3, ready: 4, finish: 5 } as const;
const CONTENT_TYPE_FIELD = 1;
const CONTENT_TYPE = 'protobuf:dnstap.Dnstap';

/** The whole frames at the start of some bytes. */
export interface Frames {
  /** How many bytes the frames take. */
  length: number;
  /** A line for each data frame, as the log readers take it. */
  lines: string;
  controls: number[];
  /** True if the bytes after these frames are not a valid frame. Nothing marks where the next frame would start. */
  isBroken: boolean;
}

/** `isLast` says that no more bytes will follow. */
export type Framing = (bytes: Buffer, isLast?: boolean) => Frames;

/** Detects the framing of a stream from its first bytes. Returns undefined for text or garbage. */
export function framingOf(start: Buffer): Framing | undefined {
  if (start.length < SIGNATURE_SIZE) return undefined;
  // A text log can start with NULs too, but they are followed by more NULs or by text, not by a small length.
  const length = start.readUInt32BE(4);
  if (start.readUInt32BE() === 0 && length >= 4 && length <= LONGEST_CONTROL && !start[8]) return frameStreams;
  // After its length, a message of PowerDNS starts with field 1, its type.
  return start[2] === 8 && (start[3] ?? 0) <= 4 ? powerDnsStream : undefined;
}

/** Reads Frame Streams, in which a length comes before each frame. A length of zero announces a control frame. */
function frameStreams(bytes: Buffer): Frames {
  const frames: Frames = { length: 0, lines: '', controls: [], isBroken: false };
  while (frames.length + 4 <= bytes.length) {
    const isControl = bytes.readUInt32BE(frames.length) === 0;
    const start = frames.length + (isControl ? 8 : 4);
    if (start > bytes.length) break;
    const size = bytes.readUInt32BE(start - 4);
    frames.isBroken = isControl ? size < 4 || size > LONGEST_CONTROL : size > LONGEST_FRAME;
    if (frames.isBroken || start + size > bytes.length) break;
    if (isControl) frames.controls.push(bytes.readUInt32BE(start));
    else frames.lines += `${DNSTAP_LINE}${bytes.toString('base64', start, start + size)}\n`;
    frames.length = start + size;
  }
  return frames;
}

function powerDnsStream(bytes: Buffer): Frames {
  const frames: Frames = { length: 0, lines: '', controls: [], isBroken: false };
  while (frames.length + 2 <= bytes.length) {
    const start = frames.length + 2;
    const size = bytes.readUInt16BE(frames.length);
    frames.isBroken = size === 0;
    if (frames.isBroken || start + size > bytes.length) break;
    frames.lines += `${POWERDNS_LINE}${bytes.toString('base64', start, start + size)}\n`;
    frames.length = start + size;
  }
  return frames;
}

export function controlFrame(type: number): Buffer {
  const isBare = type === CONTROL.stop || type === CONTROL.finish;
  const body = isBare
    ? words(type)
    : Buffer.concat([words(type, CONTENT_TYPE_FIELD, CONTENT_TYPE.length), Buffer.from(CONTENT_TYPE)]);
  return Buffer.concat([words(0, body.length), body]);
}

function words(...numbers: number[]): Buffer {
  const bytes = Buffer.alloc(4 * numbers.length);
  for (const [index, number] of numbers.entries()) bytes.writeUInt32BE(number, 4 * index);
  return bytes;
}
