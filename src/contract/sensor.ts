import { type Static, Type } from '@sinclair/typebox';

function count(description: string) {
  return Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER, description });
}

export const SensorHealth = Type.Object({
  lines_read: count('Since its state was made.'),
  lines_understood: count('Those in a format that it knows.'),
  idle_seconds: Type.Optional(count('Since it last read a line. Left out if it never has.')),
  puzzled_seconds: Type.Optional(count('Since it last understood one. Left out if it never has.')),
  spooled_batches: count('Waiting to be delivered.'),
});
export type SensorHealth = Static<typeof SensorHealth>;

export const SensorOrders = Type.Object({
  approved: Type.Boolean({ description: 'Until it is, nothing that it sends counts.' }),
  watch: Type.Array(Type.String(), { description: 'Domains whose imitations it should look for.' }),
});
export type SensorOrders = Static<typeof SensorOrders>;
