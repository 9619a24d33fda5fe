import { DAY } from './time.js';

// What Reefbell adds to STIX and MISP, which its writers and its readers must agree on.
import type { Tlp } from './tlp.js';

export const TAXII_TYPE = 'application/taxii+json;version=2.1';
export const STIX_TYPE = 'application/stix+json;version=2.1';

/** The STIX extension that holds a threat's exact type, families, tags, status, first sighting and origins. */
export const EXTENSION = 'extension-definition--6d1f0c52-8b7e-4a39-9c14-5e2fb0a7d386';

/** Starts the comment of a MISP attribute, which carries such details as `name: value; name: value`. */
export const COMMENT_START = 'Reefbell; ';

/**
 * A header on TAXII responses. When it changes, as after a restore, a follower must read the whole collection again.
 */
export const GENERATION_HEADER = 'X-Reefbell-Generation';

/** These are TLP 1.0's ids, which STIX 2.1 defines, so every reader knows them. AMBER+STRICT is only in TLP 2.0. */
export const STIX_MARKINGS: Record<Tlp, string> = {
  clear: 'marking-definition--613f2e26-407d-48c7-9eca-b8e91df99dc9',
  green: 'marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da',
  amber: 'marking-definition--f88d31f6-486f-44da-b317-01333bde0b82',
  'amber+strict': 'marking-definition--939a9414-2ddd-4d32-a0cd-375ea402b003',
  red: 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed',
};

export const EXPORT_FORMATS = ['jsonl', 'csv', 'stix'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/**
 * Without a `valid_until`, Sentinel's DNS rules ignore an indicator, and Elastic ends it after 90 days. So a threat with
 * no stated end is given as valid for this long after its last version, and gets a new version well before then.
 */
export const OPEN_VALIDITY: number = 365 * DAY;
export const RENEWAL_AGE: number = 300 * DAY;
