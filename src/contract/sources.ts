import { type Static, Type } from '@sinclair/typebox';

export const Credits = Type.Object({
  data: Type.Array(
    Type.Object({
      name: Type.String({ description: "As in a lookup's evidence." }),
      title: Type.String(),
      role: Type.String({
        description: '`threats`, or `protection` for data that keeps innocent names off or describes addresses.',
      }),
      credit: Type.String({ description: 'Who made it.' }),
      licence: Type.String(),
      homepage: Type.String(),
    }),
  ),
  changes: Type.String({ description: 'What this service does to the data, as some licences ask to be said.' }),
});
export type Credits = Static<typeof Credits>;
