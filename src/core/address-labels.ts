export const ADDRESS_LABELS = ['cdn', 'cloud', 'resolver', 'search-engine', 'scanner', 'tor'] as const;
export type AddressLabel = (typeof ADDRESS_LABELS)[number];

/** An address with one of these labels serves many innocent people, so it is never listed. */
export function isProtective(label: AddressLabel): boolean {
  return label === 'cdn' || label === 'resolver' || label === 'search-engine';
}
