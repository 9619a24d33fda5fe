import { Failure } from '../../core/failure.js';
import { LONGEST_LINE } from './limits.js';

export const LINE_END: RegExp = /\r\n|[\n\r\u2028\u2029]/;

/** Some consecutive lines, and the number of the first. */
export interface Lines {
  first: number;
  texts: string[];
}

/** Splits text at any kind of line end, in batches. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<Lines> {
  let first = 1;
  let rest = '';
  let afterReturn = false;
  for await (const chunk of chunks) {
    const texts = (rest + (afterReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk)).split(LINE_END);
    if (chunk !== '') afterReturn = chunk.endsWith('\r');
    const long = texts.findIndex((text) => text.length > LONGEST_LINE);
    if (long >= 0) {
      throw new Failure(`Line ${first + long} is longer than 1 MB, which is the limit; a list has one entry a line.`);
    }
    rest = texts.pop() ?? '';
    yield { first, texts };
    first += texts.length;
  }
  if (rest !== '') yield { first, texts: [rest] };
}
