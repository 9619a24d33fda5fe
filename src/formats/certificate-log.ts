import { X509Certificate } from 'node:crypto';
import { Failure } from '../core/failure.js';

// The files of a static Certificate Transparency log: https://c2sp.org/static-ct-api

export const TILE_WIDTH: number = 256;

export interface Checkpoint {
  origin: string;
  /** How many entries the log has. */
  size: number;
}

/** Returns undefined for any other text. The signature isn't checked, because a log's names are never evidence. */
export function readCheckpoint(text: string): Checkpoint | undefined {
  const [, origin, size] = /^([^\n]{1,500})\n(\d{1,15})\n[\w+/]+=*\n/.exec(text) ?? [];
  return origin ? { origin, size: Number(size) } : undefined;
}

/** Tile 1234067 is `x001/x234/067`. A partial tile has its width after that. */
export function tilePath(tile: number, width: number): string {
  const digits = `${tile}`;
  const path = digits.padStart(3 * Math.ceil(digits.length / 3), '0').replace(/\d{3}(?=\d)/g, 'x$&/');
  return width < TILE_WIDTH ? `${path}.p/${width}` : path;
}

/** The names of each entry of a names tile, which some logs offer beside the data tile. */
export function readNamesTile(bytes: Buffer): string[][] {
  try {
    return bytes
      .toString()
      .trimEnd()
      .split('\n')
      .map((line) => {
        const { DNS, Subject } = JSON.parse(line);
        return [DNS, Subject?.CommonName].flat().filter((name) => typeof name === 'string');
      });
  } catch {
    throw new Failure("One of the log's names tiles is not JSON lines; check the log's address.");
  }
}

/** The names of each entry of a data tile. */
export function readDataTile(bytes: Buffer): string[][] {
  const damaged = new Failure("One of the log's data tiles is damaged or cut off.");
  let at = 0;
  function take(size: number): Buffer {
    at += size;
    if (at > bytes.length) throw damaged;
    return bytes.subarray(at - size, at);
  }
  const takeWithLength = (size: number): Buffer => take(take(size).readUIntBE(0, size));

  const entries: string[][] = [];
  while (at < bytes.length) {
    const type = take(10).readUInt16BE(8);
    if (type > 1) throw damaged;
    // A precertificate's entry has its issuer's hash and its unsigned body first, and the whole precertificate after the extensions.
    if (type === 1) take(32);
    const signed = takeWithLength(3);
    takeWithLength(2);
    entries.push(namesOnCertificate(type === 1 ? takeWithLength(3) : signed));
    takeWithLength(2);
  }
  return entries;
}

/** Logs accept certificates that OpenSSL refuses. Such a certificate gives no names, and must not stop the reading. */
function namesOnCertificate(bytes: Buffer): string[] {
  try {
    const { subjectAltName = '', subject = '' } = new X509Certificate(bytes);
    return [...`${subjectAltName}\n${subject}`.matchAll(/(?:^DNS:|, DNS:|^CN=)([\w*.-]+)(?=, |$)/gm)].map(
      ([, name = '']) => name,
    );
  } catch {
    return [];
  }
}
