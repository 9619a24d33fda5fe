import { type Audience, type Audiences, BIT_OF, BOTH, isFor, isVisibleTo } from '../../core/audience.js';
import { readBasis } from '../../core/basis.js';
import { distinct, groupBy } from '../../core/collections.js';
import type { ThreatType } from '../../core/threat.js';
import { OPERATOR } from '../../store/alerts.js';
import { candidatesNamed } from '../../store/candidates.js';
import { concealedAmong } from '../../store/concealed.js';
import { subjectsNamed } from '../../store/evidence.js';
import { findSensor } from '../../store/sensors.js';
import { sourceById } from '../../store/sources.js';
import type { Session } from '../../store/store.js';
import type { Source, Threat } from '../../store/tables/threats.js';
import type { Watch } from '../../store/tables/watches.js';
import { activeOfSubjects, endedAmong } from '../../store/threats.js';
import { urlsOfMatches } from '../../store/watch-matches.js';
import type { WatchOwner } from '../../store/watches.js';

// This file alone decides what a watch's owner may know about a name.

/** One fact that the store has about a matched name, or about a URL on that name. */
export interface Trace {
  value: string;
  /** `reported` means that there is evidence, even if too little for a listing. `seen` means a candidate. */
  kind: 'listed' | 'was listed' | 'reported' | 'seen';
  type: ThreatType | null;
  firstSeen: number;
  source: Source;
  /** If the source is a sensor, the account that owns the sensor. */
  finderId: string | null;
  /** The audiences that may know of the trace. */
  audiences: Audiences | 0;
  /** Whether the trace came after a watch began. */
  isAfter(watch: Watch): boolean;
}

/**
 * The operator sees every trace. A customer sees the listings and candidates of its audience, and the findings of its
 * own sensors.
 */
export function isTraceFor(
  { owner, audience }: WatchOwner,
  { kind, source, finderId, audiences }: Pick<Trace, 'kind' | 'source' | 'finderId' | 'audiences'>,
): boolean {
  const isForAudience = audience === 'internal' ? audiences !== 0 : isFor(audiences, audience);
  if (owner === OPERATOR) return isForAudience;
  const isShared = kind !== 'reported' && !(kind === 'seen' && source.kind === 'sensor');
  return isShared ? isForAudience : finderId === owner;
}

export function audiencesOf(source: Source, internal: 0 | 1): Audiences {
  return isVisibleTo({ internal, audience: source.audience }, 'public') ? BOTH : BIT_OF.internal;
}

/** Maps each name to all its traces, the earliest first. The caller must filter them with `isTraceFor`. */
export async function tracesOf(session: Session, names: readonly string[]): Promise<Map<string, Trace[]>> {
  const hostOf = new Map((await urlsOfMatches(session, names)).map(({ url, name }) => [url, name]));
  const values = distinct([...names, ...hostOf.keys()]);
  const subjects = await subjectsNamed(session, values);
  const active = await activeOfSubjects(
    session,
    subjects.map(({ id }) => id),
  );
  const expired = await withoutConcealed(
    session,
    (await endedAmong(session, values)).filter(({ status }) => status === 'expired'),
  );
  const origins = new Map<number, Pick<Trace, 'source' | 'finderId'> | undefined>();
  const traces: Trace[] = [];

  async function add(sourceId: number, internal: 0 | 1, trace: Omit<Trace, 'source' | 'finderId'>): Promise<void> {
    if (!origins.has(sourceId)) origins.set(sourceId, await originOf(session, sourceId));
    const origin = origins.get(sourceId);
    if (origin)
      traces.push({
        ...trace,
        ...origin,
        audiences: (trace.audiences & audiencesOf(origin.source, internal)) as Audiences | 0,
      });
  }

  for (const { id, value, type, firstSeen, status, audiences, basis } of [...active, ...expired]) {
    const listing = {
      value,
      type,
      audiences,
      kind: status === 'active' ? 'listed' : 'was listed',
      isAfter: ({ fromSeq }: Watch) => id > fromSeq,
    } as const;
    for (const piece of readBasis(basis))
      await add(piece.source, 0, { ...listing, firstSeen: piece.firstSeen ?? firstSeen });
  }
  for (const { id, name: value, evidence } of subjects) {
    for (const { sourceId, internal, type, firstSeen } of evidence) {
      const isAfter = ({ fromSubject, createdAt }: Watch): boolean => id > fromSubject || firstSeen > createdAt;
      await add(sourceId, internal, { value, kind: 'reported', type, firstSeen, audiences: BOTH, isAfter });
    }
  }
  for (const { domain: value, sourceId, internal, firstSeen, number } of await candidatesNamed(session, names))
    await add(sourceId, internal, {
      value,
      kind: 'seen',
      type: null,
      firstSeen,
      audiences: BOTH,
      isAfter: ({ fromNumber }) => number > fromNumber,
    });

  traces.sort((a, b) => a.firstSeen - b.firstSeen);
  const [byValue, byHost] = [groupBy(traces, ({ value }) => value), groupBy(traces, ({ value }) => hostOf.get(value))];
  return new Map(
    names.map((name) => [
      name,
      [...(byValue.get(name) ?? []), ...(byHost.get(name) ?? [])].sort((a, b) => a.firstSeen - b.firstSeen),
    ]),
  );
}

/** Returns undefined for a source that has been removed, and for a sensor that nobody has approved. */
async function originOf(session: Session, sourceId: number): Promise<Pick<Trace, 'source' | 'finderId'> | undefined> {
  const source = await sourceById(session, sourceId);
  if (!source || source.standing === 'withdrawn' || source.standing === 'unapproved') return undefined;
  const sensor = source.kind === 'sensor' ? await findSensor(session, 'sourceId', sourceId) : undefined;
  return { source, finderId: sensor?.accountId ?? null };
}

/** Removes from each ended listing the audiences that may no longer know of it. See publish/concealment.ts. */
async function withoutConcealed(session: Session, ended: Threat[]): Promise<Threat[]> {
  let shown = ended;
  for (const audience of ['public', 'internal'] satisfies Audience[]) {
    const places = await concealedAmong(session, audience, distinct(ended.map(({ value }) => value)), 0);
    shown = shown.flatMap((threat) => {
      const audiences =
        threat.id < (places.get(threat.value) ?? 0) ? threat.audiences & ~BIT_OF[audience] : threat.audiences;
      return audiences ? { ...threat, audiences: audiences as Audiences } : [];
    });
  }
  return shown;
}
