import { JSONParser, TokenType } from '@streamparser/json';
import type { Entry } from '../../../core/entry.js';
import { Failure, messageOf } from '../../../core/failure.js';
import { excerpt } from '../../../core/text.js';
import { isObject, type JsonObject, textOf } from './values.js';

const DEEPEST = 64;
const LARGEST_RECORD = 16 * 2 ** 20;
/** An empty object takes 3 bytes of a file and about 60 of memory, so a record's size alone doesn't bound the memory. */
const MOST_CONTAINERS = 1_000_000;
/** The parser gets the text in slices of this size, so that the limits are checked before much can pile up. */
const SLICE = 16 * 1024;

/** The keys and indexes from the top of the document down to an array. */
export type Path = (string | number | undefined)[];

/** The callbacks that turn one kind of JSON document into entries. */
export interface Walker {
  /**
   * Called for each finished item of an array. Returning an array, even an empty one, means that the item was a record,
   * and it is dropped from memory. Returning undefined keeps the item in its parent.
   */
  item(value: unknown, path: Path, record: number, index: number): Entry[] | undefined;
  /** Called for each finished object that is not an array's item. The records already dropped are missing from it. */
  close?(value: JsonObject, isTop: boolean, path: Path): Entry[];
}

/** Streams a JSON document of any size, holding one record at a time. */
export async function* walk(text: AsyncIterable<string>, walker: Walker): AsyncGenerator<Entry[]> {
  const parser = new JSONParser({ separator: '' });
  let entries: Entry[] = [];
  let records = 0;
  let held = 0;
  let containers = 0;
  let depth = 0;

  parser.onToken = ({ token, value }): void => {
    if (token > TokenType.RIGHT_BRACKET) return;
    const opens = value === '{' || value === '[';
    depth += opens ? 1 : -1;
    if (opens && ++containers > MOST_CONTAINERS)
      throw new Failure(`JSON record ${records + 1} has more than 1,000,000 objects and arrays, which is the limit.`);
    if (depth > DEEPEST) throw new Failure(`The JSON is nested more than ${DEEPEST} deep, which is the limit.`);
  };
  parser.onValue = ({ value, key, parent, stack }): void => {
    let found: Entry[] | undefined;
    if (Array.isArray(parent)) {
      found = walker.item(
        value,
        stack.slice(1).map((level) => level.key),
        records + 1,
        Number(key),
      );
      if (found) {
        parent.length = 0;
        records++;
        held = 0;
        containers = 0;
      }
    } else if (isObject(value)) {
      if (!parent && records === 0) refuseError(value);
      found = walker.close?.(value, !parent, parent ? [...stack.slice(1).map((level) => level.key), key] : []);
    } else if (parent && typeof key === 'string' && Array.isArray(value) && value.length === 0 && stack.length === 1) {
      // ThreatFox's export has one key for each record, so the emptied keys are deleted to save memory.
      delete parent[key];
    }
    for (const entry of found ?? []) entries.push(entry);
  };

  for await (const chunk of text) {
    for (let start = 0; start < chunk.length; start += SLICE) {
      held += Math.min(SLICE, chunk.length - start);
      attempt(
        () => parser.write(chunk.slice(start, start + SLICE)),
        () => records,
      );
      if (held > LARGEST_RECORD)
        throw new Failure(`JSON record ${records + 1} is larger than 16 MB, which is the limit.`);
    }
    yield entries;
    entries = [];
  }
  if (depth > 0) throw new Failure(`The JSON is cut off after record ${records}; fetch the file again.`);
  attempt(
    () => parser.end(),
    () => records,
  );
}

function attempt(parse: () => void, recordsRead: () => number): void {
  try {
    parse();
  } catch (error) {
    if (error instanceof Failure) throw error;
    // The parser's message goes on to give its buffer position and state, which mean nothing to a user.
    const [cause = ''] = messageOf(error).split(/ at chunk position | in state /);
    throw new Failure(
      `The JSON is not valid near record ${recordsRead() + 1}: ${excerpt(cause, 120)}. JSON allows no comments, trailing commas or surrounding text.`,
    );
  }
}

/** Some APIs answer with status 200 and an error in the body, which must not be read as an empty list. */
function refuseError(top: JsonObject): void {
  const said = [top.error, top.errors, top.message, top.detail, top.query_status].find(
    (value) => value && value !== 'ok',
  );
  if (said)
    throw new Failure(
      `This is a JSON error message, not a list: ${excerpt(textOf(said) || JSON.stringify(said), 200)}`,
    );
}
