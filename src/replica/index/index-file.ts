// Reads and writes a whole index as one file: the bytes of its typed arrays, then all else in V8's own format, and
// last the length of that second part and a checksum for each part. No array is copied, so neither direction needs
// extra memory.
import { closeSync, fstatSync, openSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { Deserializer, Serializer } from 'node:v8';
import { crc32 } from 'node:zlib';
import { Prefixes } from '../../core/range.js';
import { BloomFilter } from './bloom-filter.js';
import { Descriptions } from './descriptions.js';
import { EvidenceIndex } from './evidence-index.js';
import { HashTable } from './hash-table.js';
import { Index } from './index.js';
import { LinkIndex } from './link-index.js';
import { Nesting } from './nesting.js';
import { Segment } from './segment.js';
import { ThreatIndex } from './threat-index.js';
import { WordRows } from './word-rows.js';

/** V8's format doesn't record an object's class, so the file lists the objects of each of these classes. */
const CLASSES = [
  Index,
  ThreatIndex,
  Segment,
  Descriptions,
  HashTable,
  Nesting,
  LinkIndex,
  WordRows,
  EvidenceIndex,
  BloomFilter,
  Prefixes,
];
const PLAIN_CLASSES: unknown[] = [Object, Array, Map, Set];
const ARRAYS = [Buffer, Uint8Array, Uint16Array, Uint32Array, Int32Array, Float64Array];
const TRAILER_SIZE = 12;

/** Node documents these two methods for subclasses, but its types leave them out. */
interface HostObjects {
  _setTreatArrayBufferViewsAsHostObjects(flag: boolean): void;
  _writeHostObject(array: NodeJS.TypedArray): void;
}

function objectsByClass(index: Index): object[][] {
  const objects = CLASSES.map((): object[] => []);
  const found = new Set<object>([index]);
  for (const object of found) {
    const own = objects[CLASSES.findIndex((known) => object instanceof known)];
    if (!own && !PLAIN_CLASSES.includes(object.constructor))
      throw new Error(`the class ${object.constructor.name} can't be saved with the index`);
    own?.push(object);
    for (const part of object instanceof Map || object instanceof Set ? object.values() : Object.values(object))
      if (typeof part === 'object' && part !== null && !ArrayBuffer.isView(part)) found.add(part);
  }
  return objects;
}

/** The file is not synced to disk, because a reader notices any damage by the checksum. */
export function writeIndexFile(path: string, heading: unknown, index: Index): void {
  const draft = `${path}.draft`;
  // Deleting the old file first halves the disk space needed. Also, ext4 would sync a file that replaces another.
  for (const old of [path, draft]) rmSync(old, { force: true });
  const file = openSync(draft, 'wx', 0o600);
  try {
    let checksum = 0;
    const write = (bytes: Uint8Array): void => {
      if (bytes.length === 0) return;
      checksum = crc32(bytes, checksum);
      writeFileSync(file, bytes);
    };
    const serializer = new Serializer() as Serializer & HostObjects;
    serializer._setTreatArrayBufferViewsAsHostObjects(true);
    serializer._writeHostObject = (array): void => {
      serializer.writeUint32(ARRAYS.findIndex((known) => array instanceof known));
      serializer.writeUint32(array.length);
      write(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    };
    serializer.writeHeader();
    serializer.writeValue(heading);
    // Pins are left out, because each belongs to a read that is under way in this process.
    serializer.writeValue(objectsByClass(Object.setPrototypeOf({ ...index, pins: new Set() }, Index.prototype)));
    const structure = serializer.releaseBuffer();
    const trailer = Buffer.alloc(TRAILER_SIZE);
    trailer.writeUInt32LE(structure.length, 0);
    trailer.writeUInt32LE(crc32(structure), 4);
    trailer.writeUInt32LE(checksum, 8);
    writeFileSync(file, Buffer.concat([structure, trailer]));
    renameSync(draft, path);
  } finally {
    closeSync(file);
    rmSync(draft, { force: true });
  }
}

/** Gives nothing if `isUsable` refuses the file's heading. Throws if the file is missing or damaged. */
export async function readIndexFile<Heading>(
  path: string,
  isUsable: (heading: Heading) => Promise<boolean>,
): Promise<{ heading: Heading; index: Index } | undefined> {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const fill = <Bytes extends Uint8Array>(bytes: Bytes, position: number): Bytes => {
      if (position < 0 || readSync(file, bytes, 0, bytes.length, position) < bytes.length) throw damaged();
      return bytes;
    };
    const trailer = fill(Buffer.alloc(TRAILER_SIZE), size - TRAILER_SIZE);
    const length = Math.min(trailer.readUInt32LE(0), size);
    const structure = fill(Buffer.alloc(length), size - TRAILER_SIZE - length);
    if (crc32(structure) !== trailer.readUInt32LE(4)) throw damaged();

    let [position, checksum] = [0, 0];
    const deserializer = Object.assign(new Deserializer(structure), {
      _readHostObject(): NodeJS.TypedArray {
        const [type, count] = [ARRAYS[deserializer.readUint32()], deserializer.readUint32()];
        const array = type === Buffer ? Buffer.allocUnsafeSlow(count) : new (type as Uint8ArrayConstructor)(count);
        if (count > 0) checksum = crc32(fill(new Uint8Array(array.buffer), position), checksum);
        position += array.byteLength;
        return array;
      },
    });
    deserializer.readHeader();
    const heading: Heading = deserializer.readValue();
    if (!(await isUsable(heading))) return undefined;
    const objects: object[][] = deserializer.readValue();
    if (checksum !== trailer.readUInt32LE(8)) throw damaged();
    for (const [at, { prototype }] of CLASSES.entries())
      for (const object of objects[at] ?? []) Object.setPrototypeOf(object, prototype);
    return { heading, index: objects[0]?.[0] as Index };
  } finally {
    closeSync(file);
  }
}

function damaged(): Error {
  return new Error('the file is damaged');
}
