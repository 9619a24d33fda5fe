// Reads what another Reefbell adds to its STIX indicators and MISP attributes. See publish/sharing.

import { parseDate } from '../../../core/dates.js';
import type { Entry } from '../../../core/entry.js';
import { parseOrigins } from '../../../core/origins.js';
import { readUuid } from '../../../core/shared-ids.js';
import { COMMENT_START, EXTENSION } from '../../../core/sharing.js';
import { isThreatType } from '../../../core/threat.js';
import { LONG_AGO } from '../../../core/time.js';
import { confidenceFrom } from '../labels.js';
import { isObject, type JsonObject, listOf, textOf } from './values.js';

export interface Relayed {
  /** The fields that the other Reefbell states outright. They replace what the reader would otherwise guess. */
  claim: Pick<Entry, 'type' | 'confidence' | 'firstSeen' | 'validUntil' | 'revoked' | 'origins' | 'compromised'>;
  families?: string[];
  tags?: string[];
  references?: string[];
}

type Facts = Partial<Record<'type' | 'status' | 'confidence' | 'valid until' | 'origins' | 'references', string>>;

/** If no origins are stated, the claim is attributed to the service whose id is embedded in the UUID `id`. */
function claimFrom(id: string, { type = '', status, origins, ...facts }: Facts, isPercent: boolean): Relayed['claim'] {
  const confidence = confidenceFrom(facts.confidence ?? '', isPercent);
  const serviceId = readUuid(id)?.serviceId;
  const own = serviceId && confidence ? [{ via: [serviceId], confidence }] : undefined;
  return {
    type: isThreatType(type) ? type : undefined,
    confidence,
    compromised: false,
    origins: origins ? parseOrigins(origins) : own,
    validUntil: parseDate(facts['valid until'] ?? ''),
    // STIX and MISP have only one way to end an entry. Here an expired entry gets a past end date instead of being
    // revoked, because revoking means that the listing was a mistake.
    ...(status === 'expired' && { revoked: undefined, validUntil: LONG_AGO }),
  };
}

export function relayedIndicator(indicator: JsonObject): Relayed | undefined {
  const own = isObject(indicator.extensions) ? indicator.extensions[EXTENSION] : undefined;
  if (!isObject(own)) return undefined;
  const facts: Facts = {
    type: textOf(own.threat_type),
    status: textOf(own.status),
    origins: textOf(own.origins),
    confidence: textOf(indicator.confidence),
    'valid until': own.no_stated_end ? '' : textOf(indicator.valid_until),
  };
  return {
    claim: { ...claimFrom(textOf(indicator.id), facts, true), firstSeen: parseDate(textOf(own.first_seen)) },
    families: listOf(own.families),
    tags: listOf(own.tags),
  };
}

export function isRelayed(attribute: JsonObject): boolean {
  return textOf(attribute.comment).startsWith(COMMENT_START);
}

export function relayedAttribute(attribute: JsonObject): Relayed | undefined {
  if (!isRelayed(attribute)) return undefined;
  const comment = textOf(attribute.comment);
  // A link may end in a semicolon, so the comment is split only where a field's name and a colon follow.
  const facts: Facts = Object.fromEntries(comment.split(/; (?=[a-z ]+: )/).map((fact) => fact.split(/: (.*)/, 2)));
  return { claim: claimFrom(textOf(attribute.uuid), facts, false), references: facts.references?.split(' ') };
}
