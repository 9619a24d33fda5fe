import { type Static, Type } from '@sinclair/typebox';

// The parts of CrowdSec's local API that its bouncers and agents use.

export const BouncerStreamQuery = Type.Object({
  startup: Type.Optional(Type.Boolean({ description: 'Give every ban, and not only what has changed.' })),
});

const optionalText = (description: string) => Type.Optional(Type.String({ description }));

export const DecisionsQuery = Type.Object({
  ip: optionalText('Only the bans that hold this address.'),
  range: optionalText('Only the bans that hold all of this range.'),
  value: optionalText('The same for an address or a range.'),
  scope: optionalText('Any scope but `Ip` and `Range` has no bans.'),
});

export const AgentLogin = Type.Object({
  password: Type.String({ maxLength: 200, description: "A sensor's token. The machine id can be anything." }),
});

export const AgentAlert = Type.Object({
  scenario: Type.String({ maxLength: 200, description: 'It becomes a tag, and decides the type.' }),
  simulated: Type.Optional(Type.Boolean({ description: 'A simulated alert is ignored.' })),
  stop_at: optionalText('When the attack was last seen.'),
  source: Type.Object(
    { scope: Type.String(), value: Type.String({ maxLength: 100 }) },
    { description: 'Only the scope `Ip` is taken.' },
  ),
});
export type AgentAlert = Static<typeof AgentAlert>;
