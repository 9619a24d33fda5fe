import { type Static, Type } from '@sinclair/typebox';
import { choice } from './common.js';

export const StreamQuery = Type.Object({
  after: Type.Optional(Type.String({ description: 'A cursor to resume from. The Last-Event-ID header wins over it.' })),
  events: Type.Optional(choice(['all'], { description: 'Adds the named events `removed` and `reset`.' })),
});
export type StreamQuery = Static<typeof StreamQuery>;
