import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { parseTime } from '../../contract/check.js';
import { CONTEXT_LIMITS, cleanContext } from '../../core/context.js';
import { Failure } from '../../core/failure.js';
import { trustIn } from '../../core/policy.js';
import { excerpt, printable } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { readList } from '../../formats/read.js';
import { withdrawSource } from '../../ingest/sources.js';
import { summaryRecord } from '../../ingest/summary.js';
import { sweepGuard } from '../../ingest/sweep.js';
import { sourcesWithCounts } from '../../store/sources.js';
import { importCandidates, importList } from '../import.js';
import { existingSource, setSourceAudience } from '../sources.js';
import { type Handlers, refuseInDemo } from './handler.js';
import { withUpload } from './upload.js';

/** By default each upload becomes a separate source, so that a mistaken upload can be removed on its own. */
function newSourceName(fileName: string | undefined, now: number): string {
  return `${excerpt(basename(fileName ?? 'upload'), 150)} (${isoTime(now).slice(0, 10)}, ${randomBytes(3).toString('hex')})`;
}

export const sourceHandlers = {
  async import(input, context) {
    const { ingest, oversight, note } = context;
    const { format, column, encoding, type, audience, file_name: path, dry_run: dryRun = false } = input;
    refuseInDemo(context);
    if (input.candidates && (type || input.family || input.tag || input.valid_until))
      throw new Failure('Candidates are not threats, so they take no type, family, tag or end date; leave those out.');
    const { context: labels, isCut } = cleanContext({ families: input.family, tags: input.tag });
    if (isCut) {
      const { families, tags } = CONTEXT_LIMITS;
      throw new Failure(
        `Give at most ${families.most} families of ${families.longest} characters, and ${tags.most} tags of ${tags.longest}.`,
      );
    }
    const validUntil = input.valid_until ? parseTime(input.valid_until) : undefined;
    if (validUntil !== undefined && validUntil <= ingest.clock())
      throw new Failure('The end date is in the past; give a later one.');
    const source = input.source ? printable(input.source.trim()) : newSourceName(path, ingest.clock());
    if (!dryRun) note(source);
    const options = {
      source,
      type,
      audience,
      context: labels,
      validUntil,
      ignoreTlp: input.ignore_tlp,
      dryRun,
      ...oversight,
    };
    const summary = await withUpload(context, async (file) =>
      (input.candidates ? importCandidates : importList)(
        ingest,
        await readList(file, { format, column, encoding, path }),
        options,
      ),
    );
    return { source, dry_run: dryRun, ...summaryRecord(summary) };
  },

  async 'sources list'(_input, { ingest: { store, transactions } }) {
    const policy = await transactions.policy();
    return (await sourcesWithCounts(store)).map(
      ({ name, kind, audience, restricted, standing, entries, createdAt }) => ({
        name,
        kind,
        audience,
        restricted: restricted === 1,
        trust: trustIn(standing, policy),
        entries: entries ?? 0,
        created_at: isoTime(createdAt),
      }),
    );
  },

  async 'sources set'({ name, audience }, { ingest, oversight, note }) {
    note(`${name}: audience ${audience}`);
    const { marked } = await setSourceAudience(ingest, name, audience, oversight);
    return { name, audience, marked: marked === 1 };
  },

  async 'sources remove'({ name }, { ingest, oversight, note }) {
    const source = await existingSource(ingest.store, name);
    note(name);
    const withdrawn = await withdrawSource(ingest, source, oversight);
    // The feed may have supplied a protection list. If so, the names that it protected must be judged again.
    if (source.kind === 'feed') await sweepGuard(ingest, oversight.signal);
    return { name, ...withdrawn };
  },
} satisfies Partial<Handlers>;
