/**
 * The `public` list is based on public evidence alone. The `internal` list is based on all evidence, and is for the
 * operator's own networks.
 */
export const AUDIENCES = ['public', 'internal'] as const;
export type Audience = (typeof AUDIENCES)[number];

/** One audience or both, as bits. Data that is the same for both audiences is stored once, with both bits set. */
export type Audiences = 1 | 2 | 3;
export const BIT_OF = { public: 1, internal: 2 } as const satisfies Record<Audience, Audiences>;
export const BOTH = 3;

const MEMBERS: readonly (readonly Audience[])[] = [[], ['public'], ['internal'], AUDIENCES];

export function membersOf(audiences: Audiences | 0): readonly Audience[] {
  return MEMBERS[audiences] ?? [];
}

export function isFor(audiences: Audiences | 0, audience: Audience): boolean {
  return (audiences & BIT_OF[audience]) !== 0;
}

/** Whether an audience may see evidence or a link. The public may not, if the item or its source is internal. */
export function isVisibleTo(item: { internal: 0 | 1; audience: Audience }, audience: Audience): boolean {
  return audience === 'internal' || (!item.internal && item.audience === 'public');
}

export function perAudience<Value>(pick: (audience: Audience) => Value): Record<Audience, Value> {
  return { public: pick('public'), internal: pick('internal') };
}
