import { type Static, Type } from '@sinclair/typebox';
import { DEVICE_TEST_CODE } from '../core/test-names.js';
import { choice, ThreatTypeName } from './common.js';

function count(description: string) {
  return Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER, description });
}

export const SensorHealth = Type.Object({
  lines_read: count('Since its state was made.'),
  lines_understood: count('Those in a format that it knows.'),
  idle_seconds: Type.Optional(count('Since it last read a line. Left out if it never has.')),
  puzzled_seconds: Type.Optional(count('Since it last understood one. Left out if it never has.')),
  lacks_queries: Type.Optional(
    Type.Boolean({ description: 'Its logs have shown blocks and never a query, so looking back can find nothing.' }),
  ),
  spooled_batches: count('Waiting to be delivered.'),
  device_tests: Type.Optional(
    Type.Array(Type.String({ pattern: `^${DEVICE_TEST_CODE}$` }), {
      maxItems: 20,
      description: "The codes of the dashboard's device tests that its resolver has seen.",
    }),
  ),
});
export type SensorHealth = Static<typeof SensorHealth>;

export const SensorProfile = Type.Object(
  {
    id: Type.String(),
    type: Type.Array(ThreatTypeName),
    min_confidence: Type.Number(),
    allows: Type.Array(Type.String()),
    allowed_at: Type.Optional(
      Type.Record(Type.String(), Type.Integer(), { description: 'When each allow was made, in Unix seconds.' }),
    ),
    blocks: Type.Array(Type.String()),
    block_campaigns: Type.Optional(
      Type.Boolean({ description: 'Whether a sensor that filters also blocks the names that fit a campaign.' }),
    ),
    link_key: Type.String({ description: 'Signs the links in blocked answers.' }),
    history_seconds: Type.Optional(
      Type.Number({ description: 'A sensor that filters keeps no longer a history than this.' }),
    ),
  },
  { description: 'The profile that it is tied to, by which it must sift `/v1/changes`.' },
);
export type SensorProfile = Static<typeof SensorProfile>;

export const SensorListQuery = Type.Object({
  times: Type.Optional(
    Type.Boolean({
      description: 'After a name and a space, when it and those that follow were listed, in Unix seconds.',
    }),
  ),
  types: Type.Optional(
    Type.Boolean({ description: 'With `times`: after each time and a space, the type of those names.' }),
  ),
  kind: Type.Optional(
    choice(['address'], {
      description: 'The addresses that block the names that resolve to them, each with its time and type.',
    }),
  ),
});

export const SensorOrders = Type.Object({
  id: Type.String({ description: 'The sensor that the token is of.' }),
  approved: Type.Boolean({ description: 'Until it is, nothing that it sends counts.' }),
  watch: Type.Array(Type.String(), { description: 'Domains whose imitations it should look for.' }),
  own_watch: Type.Optional(
    Type.Array(Type.String(), {
      description:
        "The watched domains of the sensor's own account. An imitation of one is only a `detected` hit, and never a report.",
    }),
  ),
  own_names: Type.Optional(
    Type.Array(Type.String(), { description: 'Names that the watchers own, and that are no imitations.' }),
  ),
  campaigns: Type.Optional(
    Type.String({ description: 'The version of `/v1/sensor/campaigns`. It is empty while there are none.' }),
  ),
  profile: Type.Optional(SensorProfile),
});
export type SensorOrders = Static<typeof SensorOrders>;

export const SensorCampaigns = Type.Object({
  data: Type.Array(
    Type.Object({ id: Type.String(), pattern: Type.String(), type: ThreatTypeName, size: Type.Integer() }),
  ),
  version: Type.String(),
});
export type SensorCampaigns = Static<typeof SensorCampaigns>;

export const SensorNewsQuery = Type.Object({
  after: Type.Optional(Type.String({ description: "The cursor of the sensor's copy of the list." })),
  seen: Type.Optional(
    Type.String({ description: "The last answer's `version`. Without it, the answer comes at once." }),
  ),
});
export type SensorNewsQuery = Static<typeof SensorNewsQuery>;

export const SensorNews = Type.Object({
  version: Type.String({ description: 'What to give as `seen` next time.' }),
  orders: Type.String({ description: "Changes when the sensor's orders do." }),
  exemptions: Type.Object(
    { allows: Type.String(), protections: Type.String() },
    { description: 'The version of each part.' },
  ),
});
export type SensorNews = Static<typeof SensorNews>;
