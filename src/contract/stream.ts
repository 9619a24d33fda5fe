import { type Static, Type } from '@sinclair/typebox';
import { choice, KindQuery } from './common.js';

export const StreamQuery = Type.Object({
  after: Type.Optional(Type.String({ description: 'A cursor to resume from. The Last-Event-ID header wins over it.' })),
  events: Type.Optional(choice(['all'], { description: 'Adds the named events `removed` and `reset`.' })),
  updates: Type.Boolean({ default: false, description: 'With `events=all`, adds the named event `updated`.' }),
  ...KindQuery.properties,
});
export type StreamQuery = Static<typeof StreamQuery>;
