import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { type Entry, fromFdPromise, type ZipFile } from 'yauzl';
import { Failure, messageOf } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { LARGEST_FILE, tooLarge } from './limits.js';

/** Matches the entries to ignore: folders, and the extra files that macOS adds to an archive. */
const NOT_CONTENT = /\/$|^__MACOSX\/|(?:^|\/)\.DS_Store$/;

export async function isZip(file: FileHandle): Promise<boolean> {
  return /^504b0(?:304|506)/.test((await file.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString('hex'));
}

/** Whether a file is an Excel workbook. A damaged archive is not, and `unzip` then says what is wrong with it. */
export async function isWorkbook(file: FileHandle): Promise<boolean> {
  if (!(await isZip(file))) return false;
  try {
    for await (const { fileName } of (await fromFdPromise(file.fd)).eachEntry())
      if (fileName === 'xl/workbook.xml') return true;
    return false;
  } catch {
    return false;
  }
}

/** The bytes of the one file in a zip archive. */
export async function* unzip(file: FileHandle): AsyncGenerator<Buffer> {
  try {
    const zip = await fromFdPromise(file.fd);
    const entry = await onlyEntry(zip);
    let checksum = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error('wrong checksum');
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      `The zip archive is cut off or damaged (${excerpt(messageOf(error), 50)}); fetch the file again.`,
    );
  }
}

async function onlyEntry(zip: ZipFile): Promise<Entry> {
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) {
    if (/^(?:xl|word)\/|^content\.xml$/.test(entry.fileName))
      throw new Failure('This is an Office file; save it as CSV or text.');
    if (!NOT_CONTENT.test(entry.fileName) && entries.push(entry) > 100) break;
  }
  const [entry] = entries;
  if (!entry || entries.length > 1) {
    throw new Failure(`The zip archive holds ${entry ? 'more than one file; unpack it and give one' : 'no file'}.`);
  }
  if (entry.isEncrypted()) throw new Failure('The zip archive has a password; unpack it first.');
  if (entry.uncompressedSize > LARGEST_FILE) throw tooLarge();
  return entry;
}
