import { isUtf8 } from 'node:buffer';
import { Failure } from '../../core/failure.js';
import { peek } from './peek.js';

type Decoder = (bytes: Buffer) => string;

const SAMPLE_SIZE = 4096;
const CYRILLIC = new TextDecoder('windows-1251');
/** Windows-1252 from 0x80 on, which Node 20's decoder reads as Latin-1. */
const WINDOWS_EXTRAS = '€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ';

/** Text from UTF-8, UTF-16 or UTF-32, marked or not, or from Windows-1252 or 1251. A binary file is refused. */
export async function* decode(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const { head, all } = await peek(chunks, SAMPLE_SIZE);
  const decoder = decoderFor(Buffer.concat(head).subarray(0, SAMPLE_SIZE));
  let checked = false;
  for await (const chunk of all) {
    const text = decoder(chunk);
    if (!checked && isBinary(text.slice(0, SAMPLE_SIZE))) {
      throw new Failure('This is a binary file, not a list; give a text file, and unpack any tar archive first.');
    }
    checked = true;
    // Joined files carry a mark in the middle, and fixed-width exports leave NULs.
    yield text.includes('\ufeff') || text.includes('\0') ? text.replace(/[\ufeff\0]/g, '') : text;
  }
}

function isBinary(sample: string): boolean {
  const odd = sample.match(/[^\P{Cc}\t\n\f\r\u0080-\u009f]|\p{Co}|\ufffd/gu)?.length ?? 0;
  return odd > 2 && odd > sample.length * 0.05;
}

function decoderFor(sample: Buffer): Decoder {
  const mark = sample.toString('hex', 0, 4);
  const zeros = [0, 1, 2, 3].map((place) => (shareOfZeros(sample, place) > 0.7 ? '0' : 'x')).join('');
  if (mark === 'fffe0000' || zeros === 'x000') return utf32(true);
  if (mark === '0000feff' || zeros === '000x') return utf32(false);
  if (mark.startsWith('fffe') || zeros === 'x0x0') return streaming('utf-16le');
  if (mark.startsWith('feff') || zeros === '0x0x') return streaming('utf-16be');
  return utf8OrWindows();
}

function shareOfZeros(sample: Buffer, place: number): number {
  let zeros = 0;
  for (let index = place; index < sample.length; index += 4) if (sample[index] === 0) zeros++;
  return zeros / Math.ceil(sample.length / 4);
}

function streaming(encoding: string): Decoder {
  const decoder = new TextDecoder(encoding);
  return (bytes) => decoder.decode(bytes, { stream: true });
}

/** Keeps back the bytes that `incomplete` counts at a chunk's end, for the next chunk. */
function carrying(incomplete: (bytes: Buffer) => number, decodeWhole: Decoder): Decoder {
  let carried: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const bytes = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk;
    const end = bytes.length - incomplete(bytes);
    carried = bytes.subarray(end);
    return decodeWhole(bytes.subarray(0, end));
  };
}

function utf32(littleEndian: boolean): Decoder {
  return carrying(
    (bytes) => bytes.length % 4,
    (bytes) => {
      let text = '';
      for (let index = 0; index < bytes.length; index += 4) {
        const point = littleEndian ? bytes.readUInt32LE(index) : bytes.readUInt32BE(index);
        text += String.fromCodePoint(point <= 0x10ffff ? point : 0xfffd);
      }
      return text;
    },
  );
}

/** Decides line by line, so that one stray byte in a comment doesn't garble the names. */
function utf8OrWindows(): Decoder {
  const decodeLine = (line: string): string => {
    const bytes = Buffer.from(line, 'latin1');
    if (isUtf8(bytes)) return bytes.toString();
    // Western words have an accent here and there. Whole words of high bytes are Cyrillic.
    if (/[\xc0-\xff]{4}/.test(line)) return CYRILLIC.decode(bytes);
    return line.replace(/[\x80-\x9f]/g, (char) => WINDOWS_EXTRAS.charAt(char.charCodeAt(0) - 0x80));
  };
  return carrying(incompleteUtf8, (bytes) =>
    isUtf8(bytes) ? bytes.toString() : bytes.toString('latin1').replace(/[^\r\n]+/g, decodeLine),
  );
}

function incompleteUtf8(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) > back ? back : 0;
  }
  return 0;
}
