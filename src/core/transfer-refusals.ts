/** Why a zone transfer was refused, in words for the profile's owner. */
export const TRANSFER_REFUSALS = {
  not_allowed: 'It sent no key, and its address is not one of those that may transfer the zone without a key.',
  bad_key: "Its key has another name or algorithm than this profile's. Paste the set-up lines again.",
  bad_signature: "Its key is not this profile's present key. Paste the set-up lines again.",
  bad_time: "Its clock is more than 5 minutes away from the server's. Set the resolver's clock.",
  transfer_limit: "The plan's limit on whole transfers was reached. The resolver will try again by itself.",
} as const;

export type TransferRefusal = keyof typeof TRANSFER_REFUSALS;

export function isTransferRefusal(reason: string): reason is TransferRefusal {
  return Object.hasOwn(TRANSFER_REFUSALS, reason);
}
