import { batchesOf, groupBy } from '../../core/collections.js';
import { plural } from '../../core/text.js';
import { NEVER } from '../../core/time.js';
import type { Tlp } from '../../core/tlp.js';
import { EvidenceWriter } from '../../ingest/evidence-writer.js';
import type { Ingest } from '../../ingest/ingest.js';
import { shortenLinks } from '../../ingest/links.js';
import type { Transaction } from '../../ingest/transaction.js';
import { JOB_BATCH_SIZE } from '../../ingest/transaction.js';
import { sourcesById } from '../../store/sources.js';
import type { Restriction } from '../../store/tables/access.js';
import type { Source } from '../../store/tables/threats.js';
import { setSourceAudience } from '../sources.js';
import type { Keeping } from './kept-access.js';

/** Keeps the sources that were made internal after the backup, and the entries that got a stricter TLP marking. */
export async function keepAudiences(
  ingest: Ingest,
  restrictions: readonly Restriction[],
  kept: Keeping['kept'],
): Promise<void> {
  const sources = await sourcesById(ingest.store);
  for (const { subject, detail } of restrictions.filter(({ kind }) => kind === 'source')) {
    const source = sources.get(Number(subject));
    if (source?.audience !== 'public' || `${source.createdAt}` !== detail) continue;
    await setSourceAudience(ingest, source.name, 'internal');
    kept(`the source ${source.name} stays internal`);
  }

  const markings = restrictions.filter(({ kind }) => kind === 'marking');
  for (const [id, own] of groupBy(markings, ({ subject }) => Number.parseInt(subject, 10))) {
    const source = sources.get(id);
    if (!source) continue;
    let narrowed = 0;
    for (const batch of batchesOf(own, JOB_BATCH_SIZE))
      narrowed += await ingest.transactions.run((transaction) => markAgain(transaction, source, batch));
    if (narrowed > 0) kept(`${plural(narrowed, 'entry', 'entries')} of ${source.name} with a stricter TLP marking`);
  }
}

async function markAgain(transaction: Transaction, source: Source, markings: readonly Restriction[]): Promise<number> {
  const marked = markings.map(({ subject, detail }) => ({ subject: subject.split(' ')[1] ?? '', tlp: detail as Tlp }));
  const writer = await EvidenceWriter.open(transaction, source, marked);
  let narrowed = 0;
  for (const { subject, tlp } of marked) {
    const own = writer.about(subject).filter(({ sourceId }) => sourceId === source.id);
    for (const item of own.filter(({ internal }) => !internal || tlp === 'red')) {
      writer.narrow(item, tlp);
      narrowed++;
      if (tlp !== 'red' && own.length === 1) writer.put({ ...item, internal: 1, details: { ...item.details, tlp } });
    }
  }
  await writer.save();
  const subjects = marked.map(({ subject }) => subject);
  await shortenLinks(transaction, source.id, subjects, (link) => (link.internal ? NEVER : transaction.now));
  return narrowed;
}
