import type { FileHandle } from 'node:fs/promises';
import { fieldName } from './documents/headings.js';
import { cellsOf } from './documents/table/cells.js';
import { decode } from './input/decode.js';
import { linesOf } from './input/lines.js';
import { unpack } from './input/unpack.js';
import { isComment } from './lists/line-list.js';

export interface Site {
  text: string;
  rank?: number;
}

interface Columns {
  separator: string;
  name: number;
  rank: number;
  isHeaded: boolean;
}

/** CrUX, Majestic and Open PageRank head their columns. Tranco and Umbrella start with `1,name`. */
function columnsOf(first: string): Columns | undefined {
  const separator = /[,;\t]/.exec(first)?.[0] ?? ',';
  const cells = cellsOf(first, separator) ?? [];
  if (cells.length === 2 && cells[0] === '1') return { separator, name: 1, rank: 0, isHeaded: false };
  const place = (pattern: RegExp): number => cells.findIndex((cell) => pattern.test(fieldName(cell)));
  const columns = {
    separator,
    name: place(/^(?:origin|domain|host|site|url)(?:name)?$/),
    rank: place(/^(?:global)?rank$/),
  };
  return columns.name >= 0 && columns.rank >= 0 ? { ...columns, isHeaded: true } : undefined;
}

/** Yields the rows of a popularity list. For any other file, it yields nothing. */
export async function* rankedSites(file: FileHandle, encoding?: string): AsyncGenerator<Site[]> {
  let columns: Columns | undefined;
  for await (const { texts } of linesOf(decode(await unpack(file), encoding))) {
    const rows = texts.filter((text) => !isComment(text.trim()));
    if (!columns && rows[0] !== undefined) {
      columns = columnsOf(rows[0]);
      if (!columns) return;
      if (columns.isHeaded) rows.shift();
    }
    const { separator = ',', name = 0, rank = 0 } = columns ?? {};
    yield rows.map((row) => {
      const cells = cellsOf(row, separator) ?? [];
      const place = Number(cells[rank]);
      return { text: cells[name] ?? '', rank: Number.isSafeInteger(place) && place > 0 ? place : undefined };
    });
  }
}
