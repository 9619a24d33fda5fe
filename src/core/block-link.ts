import { hash } from 'node:crypto';
import type { ThreatType } from './threat.js';
import { isThreatType } from './threat.js';

/** Why the filtering resolver blocked a lookup. */
export const BLOCK_REASONS = ['listed', 'own block', 'alias', 'address', 'campaign'] as const;
export type BlockReason = (typeof BLOCK_REASONS)[number];

export interface BlockCause {
  reason: BlockReason;
  /** The listed name, the profile's entry or the listed address that decided. */
  via: string;
  /** Undefined if the name is blocked only by the profile's own entry or by a campaign. */
  type: ThreatType | undefined;
}

/** Finishes the sentence "The name was blocked because". */
export function describeCause(domain: string, { reason, via, type }: BlockCause): string {
  if (reason === 'campaign') return 'it is not listed, but looks just like the names of a known campaign';
  if (reason === 'address') return `it resolves to ${via ? `${via}, which` : 'an address that'} is listed as ${type}`;
  const verdict = type && reason !== 'own block' ? `is listed as ${type}` : "is on this network's own blocklist";
  if (reason === 'alias') return `it is an alias of ${via}, which ${verdict}`;
  return `${via === domain ? 'it' : via} ${verdict}`;
}

/** The contents of the link in a blocked answer, which leads to a page that explains the block. */
export interface BlockLink extends BlockCause {
  profileId: string;
  domain: string;
}

/** The key with which a profile's resolvers sign their links. `secret` is the service's own. */
export function blockLinkKey(secret: string, profileId: string): string {
  return hash('sha256', `${secret} block links ${profileId}`).slice(0, 32);
}

/**
 * The link is signed, so that its holder can't put in another name to learn what the profile blocks. Only a part of the
 * hash is shown, which rules out length extension, and one hash is several times quicker than an HMAC.
 */
export function blockLinkToken(key: string, { profileId, domain, reason, via, type }: BlockLink): string {
  const fields = `${profileId}~${domain}~${BLOCK_REASONS.indexOf(reason)}~${via === domain ? '' : via}~${type ?? ''}`;
  return `${fields}~${hash('sha256', `${key} ${fields}`).slice(0, 20)}`;
}

/** Returns undefined unless the token was signed by one of the profile's resolvers. */
export function readBlockLink(secret: string, token: string): BlockLink | undefined {
  const [profileId = '', domain = '', place, via, type = ''] = token.split('~');
  const reason = BLOCK_REASONS[Number(place)];
  const link = reason && { profileId, domain, reason, via: via || domain, type: isThreatType(type) ? type : undefined };
  const isSigned =
    link && hash('sha256', blockLinkToken(blockLinkKey(secret, profileId), link)) === hash('sha256', token);
  return isSigned ? link : undefined;
}
