import type { Audience } from '../core/audience.js';
import { Failure, Missing } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { excerpt } from '../core/text.js';
import { refuseInternalLabels } from '../feeds/subscriptions.js';
import type { Ingest } from '../ingest/ingest.js';
import { settleSource } from '../ingest/sources.js';
import { findFeed } from '../store/feeds.js';
import { findSource, unsettleSource } from '../store/sources.js';
import type { Session } from '../store/store.js';
import type { Source } from '../store/tables/threats.js';

export async function existingSource(session: Session, name: string): Promise<Source> {
  const source = await findSource(session, name);
  if (source) return source;
  throw new Missing(`There is no source "${excerpt(name)}"; "reefbell sources list" shows them.`);
}

/** Entries with a restrictive TLP marking stay internal, even if their source becomes public. */
export async function setSourceAudience(
  ingest: Ingest,
  name: string,
  audience: Audience,
  oversight: Oversight = {},
): Promise<Source> {
  const source = await ingest.transactions.run(async ({ session }) => {
    const found = await existingSource(session, name);
    if (found.restricted && audience === 'public')
      throw new Failure(`The terms of ${name} forbid republishing it, so it is always internal.`);
    refuseInternalLabels(await findFeed(session, name), audience);
    if (found.audience !== audience) await unsettleSource(session, found.id, { audience });
    return { ...found, audience };
  });
  await settleSource(ingest, source.id, oversight);
  return source;
}
