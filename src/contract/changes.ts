import { type Static, Type } from '@sinclair/typebox';
import { AnyThreat, choice, KindQuery, ThreatContext, type ThreatRecord, time } from './common.js';

export const ChangesQuery = Type.Object({
  after: Type.String({ description: "A cursor: a list's `X-Reefbell-Cursor`, or the last answer's `next`." }),
  limit: Type.Integer({ minimum: 1, maximum: 5000, default: 1000, description: 'Changes on a page.' }),
  updates: Type.Boolean({ default: false, description: 'Adds `updated` changes, and `context` to each change.' }),
  times: Type.Boolean({ default: false, description: 'Adds `at`, the time of each change.' }),
  ...KindQuery.properties,
});

export const ChangesPage = Type.Object({
  data: Type.Array(
    Type.Object({
      cursor: Type.String(),
      action: choice(['added', 'updated', 'removed']),
      threat: AnyThreat,
      at: Type.Optional(time('When the change was made.')),
      context: Type.Optional(ThreatContext),
    }),
  ),
  next: Type.String({ description: 'The cursor to ask with next.' }),
  more: Type.Boolean({ description: 'Whether more changes are waiting.' }),
});
type AnyPage = Static<typeof ChangesPage>;
export type ChangesPage<Threat = ThreatRecord> = Omit<AnyPage, 'data'> & {
  data: (Omit<AnyPage['data'][number], 'threat'> & { threat: Threat })[];
};
