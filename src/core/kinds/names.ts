/** What a threat can be about. This file imports nothing, so that the client and the dashboard can use it. */
export const KIND_NAMES = ['domain', 'url', 'address'] as const;
export type KindName = (typeof KIND_NAMES)[number];

/** A caller that names no kind gets domains alone. */
export const USUAL_KINDS: readonly KindName[] = ['domain'];

export function areUsualKinds(kinds: readonly KindName[]): boolean {
  return `${kinds}` === `${USUAL_KINDS}`;
}

export const KIND_TITLES: Record<KindName, string> = { domain: 'Domains', url: 'URLs', address: 'Addresses' };

export function perKind<Value>(pick: (kind: KindName) => Value): Record<KindName, Value> {
  return Object.fromEntries(KIND_NAMES.map((kind) => [kind, pick(kind)])) as Record<KindName, Value>;
}
