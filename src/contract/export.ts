import { type Static, Type } from '@sinclair/typebox';
import { EXPORT_FORMATS } from '../core/sharing.js';
import { choice, KindQuery, type ThreatRecord, time } from './common.js';
import { ThreatWithContext } from './search.js';

export type { ExportFormat } from '../core/sharing.js';

export const ExportQuery = Type.Object({
  format: choice(EXPORT_FORMATS, { default: 'jsonl', description: 'JSON lines, CSV or a STIX 2.1 bundle.' }),
  ...KindQuery.properties,
});

export const ExportedThreat = Type.Object({
  ...ThreatWithContext.properties,
  valid_until: Type.Optional(time('Only where all of its sources state an end.')),
  tlp: Type.Optional(Type.String({ description: 'Only on an internal entry, such as `TLP:AMBER`.' })),
});
export type ExportedThreat<Threat = ThreatRecord> = ThreatWithContext<Threat> &
  Pick<Static<typeof ExportedThreat>, 'valid_until' | 'tlp'>;
