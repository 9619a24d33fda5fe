import type { SourcedEvidence } from '../core/evidence.js';
import type { ThreatType } from '../core/threat.js';
import { prepared } from './prepared.js';
import type { Threat } from './tables.js';

export type PublicThreat = Pick<
  Threat,
  'id' | 'domain' | 'type' | 'confidence' | 'listedAt' | 'firstSeen' | 'blockedBy' | 'status'
>;

export interface Testimony extends Pick<SourcedEvidence, 'sourceId' | 'expiresAt' | 'overLimit' | 'standing'> {
  publicName: string;
  statedType: ThreatType;
  statedFirstSeen: number;
}

/**
 * The active threats among some names, once for each piece of their evidence, in no order.
 * It is a union of point reads because SQLite builds a temporary table for a list or a sort.
 */
export const threatsWithEvidence = prepared<string[], PublicThreat & Testimony>((query, ...names) =>
  names
    .map((name) =>
      query
        .selectFrom('threats')
        .innerJoin('evidence', 'subject', 'domain')
        .innerJoin('sources', 'sources.id', 'sourceId')
        .select([
          'threats.id',
          'domain',
          'threats.type',
          'threats.confidence',
          'listedAt',
          'threats.firstSeen',
          'blockedBy',
          'status',
        ])
        .select([
          'sourceId',
          'expiresAt',
          'overLimit',
          'standing',
          'publicName',
          'evidence.type as statedType',
          'evidence.firstSeen as statedFirstSeen',
        ])
        .where('domain', '=', name)
        .where('removedSeq', 'is', null),
    )
    .reduce((all, next) => all.unionAll(next)),
);
