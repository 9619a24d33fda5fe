import { distinct } from '../../core/collections.js';
import { kindOf } from '../../core/kinds/index.js';
import { threatUuid } from '../../core/shared-ids.js';
import { EXTENSION, OPEN_VALIDITY, STIX_MARKINGS } from '../../core/sharing.js';
import { isoTime } from '../../core/time.js';
import type { Tlp } from '../../core/tlp.js';
import type { Version } from '../../store/versions.js';
import type { Outlook } from './outlook.js';

/**
 * OASIS's definition of TLP:AMBER+STRICT, which must be reproduced exactly. STIX 2.1 has the other markings built in.
 */
export const AMBER_STRICT = {
  type: 'marking-definition',
  spec_version: '2.1',
  id: STIX_MARKINGS['amber+strict'],
  created: '2022-10-01T00:00:00.000Z',
  name: 'TLP:AMBER+STRICT',
  extensions: {
    'extension-definition--60a3c5c5-0d10-413e-aab3-9e08dde9e88d': {
      extension_type: 'property-extension',
      tlp_2_0: 'amber+strict',
    },
  },
} as const;

export function indicatorId(serviceId: string, threat: Version): string {
  return `indicator--${threatUuid(serviceId, threat)}`;
}

/** STIX wants milliseconds in `created` and `modified`. */
function exactTime(time: number): string {
  return `${isoTime(time).slice(0, -1)}.${`${time % 1000}`.padStart(3, '0')}Z`;
}

export function modifiedOf({ modifiedAt, listedAt }: Version): string {
  return exactTime(modifiedAt ?? listedAt);
}

/** AMBER+STRICT is new in TLP 2.0, so plain AMBER is added for recipients that don't know the newer marking. */
function markingRefs(tlp: Tlp): string[] {
  return tlp === 'amber+strict' ? [STIX_MARKINGS[tlp], STIX_MARKINGS.amber] : [STIX_MARKINGS[tlp]];
}

/** STIX allows no empty list. */
function ifAny<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

export function indicatorOf(threat: Version, outlook: Outlook): object {
  const { value, type, status, listedAt } = threat;
  const { context, tlp, validUntil, origins } = outlook.particularsOf(threat);
  const isActive = status === 'active';
  const modified = threat.modifiedAt ?? listedAt;
  return {
    type: 'indicator',
    spec_version: '2.1',
    id: indicatorId(outlook.serviceId, threat),
    created: exactTime(listedAt),
    modified: modifiedOf(threat),
    name: value,
    indicator_types: ['malicious-activity'],
    pattern: kindOf(value).sharing.stixPattern(value),
    pattern_type: 'stix',
    // This is the time of listing, not of first sighting. OpenCTI counts an indicator's lifetime from `valid_from`, and
    // would treat an old name as revoked.
    valid_from: exactTime(listedAt),
    valid_until: exactTime(isActive ? (validUntil ?? modified + OPEN_VALIDITY) : Math.max(modified, listedAt + 1)),
    revoked: isActive ? undefined : true,
    confidence: isActive ? Math.round(threat.confidence * 100) : undefined,
    labels: distinct([type, ...context.families, ...context.tags]),
    external_references: ifAny(context.references.map((url) => ({ source_name: 'report', url }))),
    object_marking_refs: markingRefs(tlp),
    extensions: {
      [EXTENSION]: {
        extension_type: 'property-extension',
        threat_type: type,
        status,
        no_stated_end: validUntil === null || undefined,
        first_seen: isActive ? isoTime(threat.firstSeen) : undefined,
        families: ifAny(context.families),
        tags: ifAny(context.tags),
        origins,
      },
    },
  };
}
