import { spool } from '../formats/input/file.js';
import { readList } from '../formats/read.js';
import { type ImportOptions, importList } from '../ingest/import.js';
import type { Ledger } from '../ingest/transaction.js';
import type { Summary } from '../ingest/summary.js';

/** Imports a list that came as bytes and not as a file. */
export async function importUpload(ledger: Ledger, bytes: Buffer, options: ImportOptions): Promise<Summary> {
  const file = await spool([bytes]);
  try {
    return await importList(ledger, await readList(file), options);
  } finally {
    await file.close();
  }
}
