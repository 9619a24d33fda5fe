import type { FileHandle } from 'node:fs/promises';
import { canonicalAddress, numberOf } from '../core/address.js';
import { Failure } from '../core/failure.js';
import type { NetworkRow } from '../core/networks.js';
import { printable } from '../core/text.js';
import { decode } from './input/decode.js';
import { linesOf } from './input/lines.js';
import { unpack } from './input/unpack.js';

/** iptoasn.com's table has about 700,000 rows. */
const MOST_ROWS = 2_000_000;
const LONGEST_NAME = 200;

/** Reads iptoasn.com's table. Its columns are the first address, the last, the AS number, the country and the name. */
export async function readNetworkRows(
  file: FileHandle,
  encoding?: string,
): Promise<{ rows: NetworkRow[]; skipped: number }> {
  const rows: NetworkRow[] = [];
  let skipped = 0;
  for await (const { texts } of linesOf(decode(await unpack(file), encoding))) {
    for (const text of texts) {
      const [start = '', end = '', number = '', country = '', name = ''] = text.split('\t').map((cell) => cell.trim());
      const [first, last, asn] = [canonicalAddress(start), canonicalAddress(end), Number(/^\d+$/.exec(number)?.[0])];
      if (!first || !last || !(asn < 2 ** 32) || numberOf(last) < numberOf(first))
        skipped += Number(text.trim() !== '');
      // AS 0 means that nobody announces the addresses.
      else if (asn > 0)
        rows.push({
          first,
          last,
          asn,
          country: /^[A-Z]{2}$/.test(country) ? country : null,
          name: printable(name.slice(0, LONGEST_NAME)),
        });
    }
    if (rows.length > MOST_ROWS) throw new Failure('A table of network owners may have 2,000,000 rows at most.');
  }
  if (rows.length > skipped) return { rows, skipped };
  throw new Failure(
    'This is not a table of network owners. Each line needs a first address, a last address, an AS number, a country and a name, with tabs between them.',
  );
}
