import { type Static, Type } from '@sinclair/typebox';
import { perType } from '../core/threat.js';
import { choice, KindQuery } from './common.js';

const PERIODS = ['1h', '6h', '24h', '7d', '30d'] as const;
export type Period = (typeof PERIODS)[number];

export const StatsQuery = Type.Object({
  period: choice(PERIODS, { default: '24h', description: 'How far back from now.' }),
  ...KindQuery.properties,
});
export type StatsQuery = Static<typeof StatsQuery>;

export const Stats = Type.Object({
  period: choice(PERIODS),
  total_threats: Type.Integer({ description: 'Threats listed in the period, less those retracted since.' }),
  by_type: Type.Object(perType(() => Type.Integer())),
  unique_ips: Type.Integer({ description: 'Distinct addresses linked to the domains among those threats.' }),
  blocked_requests: Type.Integer({ description: 'Blocks of listed domains that sensors saw in the period.' }),
  trend: choice(['increasing', 'decreasing', 'stable'], {
    description: 'Against the period before. Stable is within 5%.',
  }),
  trend_percent: Type.Optional(Type.Number({ description: 'Left out when the period before had no threats.' })),
});
export type Stats = Static<typeof Stats>;
