import { batchesOf } from '../../core/collections.js';
import type { WholeZone, ZoneDifference } from '../../publish/zones/zone.js';
import { type Heading, MessageWriter, NS_RECORD, soaRecord } from './message.js';

const LINE_FEED = 10;
const NAMES_AT_A_TIME = 1000;

function* addSoa(writer: MessageWriter, serial: number): Generator<Buffer> {
  if (writer.isFull) yield writer.take();
  writer.addRecord(soaRecord(serial));
}

function* addLines(writer: MessageWriter, lines: Buffer): Generator<Buffer> {
  let start = 0;
  for (let end = lines.indexOf(LINE_FEED); end >= 0; end = lines.indexOf(LINE_FEED, start)) {
    if (writer.isFull) yield writer.take();
    writer.addName(lines, start, end);
    start = end + 1;
  }
}

function* addNames(writer: MessageWriter, names: readonly string[]): Generator<Buffer> {
  for (const batch of batchesOf(names, NAMES_AT_A_TIME)) yield* addLines(writer, Buffer.from(`${batch.join('\n')}\n`));
}

/** The messages of an AXFR (RFC 5936, section 2.2). */
export async function* wholeMessages(heading: Heading, { serial, names }: WholeZone): AsyncGenerator<Buffer> {
  const writer = new MessageWriter(heading);
  writer.addRecord(soaRecord(serial));
  writer.addRecord(NS_RECORD);
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of names) {
    const lines = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    yield* addLines(writer, lines);
    rest = Buffer.from(lines.subarray(lines.lastIndexOf(LINE_FEED) + 1));
  }
  yield* addSoa(writer, serial);
  yield writer.take();
}

/** The messages of an IXFR (RFC 1995, section 4), with all changes condensed into one step. */
export function* differenceMessages(heading: Heading, from: number, difference: ZoneDifference): Generator<Buffer> {
  const writer = new MessageWriter(heading);
  yield* addSoa(writer, difference.serial);
  yield* addSoa(writer, from);
  yield* addNames(writer, difference.removed);
  yield* addSoa(writer, difference.serial);
  yield* addNames(writer, difference.added);
  yield* addSoa(writer, difference.serial);
  yield writer.take();
}
