import { type Static, Type } from '@sinclair/typebox';
import { OUTCOMES } from '../core/alert.js';
import { choice, ThreatTypeName, time } from './common.js';

export const DeviceRecord = Type.Object({ address: Type.String(), name: Type.Union([Type.String(), Type.Null()]) });

export const AlertRecord = Type.Object(
  {
    id: Type.String({ pattern: '^alr_' }),
    sensor: Type.String({ description: "The sensor's id." }),
    domain: Type.Union([Type.String(), Type.Null()], {
      description: 'The listed name, which may be a parent of the one asked for. Null where the outcome is `withheld`.',
    }),
    type: Type.Union([ThreatTypeName, Type.Null()]),
    families: Type.Array(Type.String()),
    outcome: choice([...OUTCOMES, 'withheld']),
    count: Type.Integer({ description: 'Lookups.' }),
    domain_count: Type.Optional(Type.Integer({ description: 'For `withheld`: how many names it stands for.' })),
    client_count: Type.Integer({ description: '0 where the log or the sensor does not tell clients apart.' }),
    clients: Type.Array(Type.String(), { description: 'The addresses of `devices`.' }),
    devices: Type.Array(DeviceRecord, {
      description: 'Filled for lookups that the server resolved, and for a sensor that runs with `--share-clients`.',
    }),
    first_seen: time('The first of the lookups.'),
    last_seen: time('The last.'),
  },
  { description: "Clients at one sensor's site asked for one name." },
);
export type AlertRecord = Static<typeof AlertRecord>;

export const AlertsQuery = Type.Object({
  after: Type.Optional(Type.String({ description: "The last answer's `next`." })),
  withheld: Type.Optional(
    Type.Boolean({ description: 'Also give the alerts for lookups that a site counted and did not name.' }),
  ),
  limit: Type.Integer({ minimum: 1, maximum: 1000, default: 100, description: 'Alerts on a page.' }),
});
export type AlertsQuery = Static<typeof AlertsQuery>;

export const AlertsPage = Type.Object({
  data: Type.Array(AlertRecord),
  next: Type.String({ description: 'What to give as `after` for the next page, or later for new alerts.' }),
  more: Type.Boolean(),
});
export type AlertsPage = Static<typeof AlertsPage>;
