import { parseDate } from '../../../core/dates.js';
import type { Entry } from '../../../core/entry.js';
import type { ThreatType } from '../../../core/threat.js';
import { narrows, strictest, type Tlp } from '../../../core/tlp.js';
import { contextFrom, hostOf, isLink } from '../../context.js';
import { UNKNOWN_MARKING } from '../../markings/words.js';
import { type Notebook, note } from '../../notes.js';
import { kindAsReason } from '../kinds.js';
import { joinLabels, type Labels, labelsOf, taggedType, tagsOf } from './misp-labels.js';
import { withOwnVerdict } from './own-verdict.js';
import { isRelayed, relayedAttribute } from './relayed.js';
import { isSet, type JsonObject, objectsIn, textOf } from './values.js';

const NAME_TYPES = /^(?:domain|hostname|url)(?:\|(?:ip|port))?$/;
const ADDRESS_TYPES = /^ip-(?:src|dst)(?:\|port)?$/;
const FALSE_POSITIVE = /^false[ _-]positive(?::confirmed="true"|:risk="high")?$/i;
const EXPIRY_SIGHTING = '2';
const MOST_LINKS = 50;
const MOST_HOSTS = 100_000;

/** A MISP attribute before its event's type, tags and links have been added to it. */
export interface Attribute {
  entry: Entry;
  labels: Labels;
  /** Whether the attribute is a link to a report or other background on its event. */
  isReference: boolean;
  /** The attribute's own references. Only attributes exported by another Reefbell have any. */
  references: string[];
}

/** The parts of an event that apply to all of its attributes. */
export interface EventFacts {
  type: ThreatType | undefined;
  labels: Labels;
  links: Attribute[];
}

function tlpOf({ tlp, isRestricted }: Labels): Tlp | undefined {
  return tlp ?? (isRestricted ? UNKNOWN_MARKING : undefined);
}

/** Returns the latest date among an attribute's expiry sightings, because a later one extends an earlier one. */
function expiryOf(attribute: JsonObject, line: number, notebook: Notebook): number | undefined {
  let latest: number | undefined;
  for (const { type, date_sighting: date } of objectsIn(attribute.Sighting)) {
    if (textOf(type) !== EXPIRY_SIGHTING) continue;
    const time = parseDate(textOf(date));
    if (time) latest = Math.max(time, latest ?? 0);
    else note(notebook, 'End dates', textOf(date), line, 'are unreadable, so those entries have no end');
  }
  return latest;
}

function entryOf(attribute: JsonObject, object: JsonObject, line: number, notebook: Notebook): Entry {
  const kind = textOf(attribute.type);
  const whole = textOf(attribute.value);
  const [value = '', second = ''] = kind.includes('|') ? whole.split('|') : [whole];
  if (!NAME_TYPES.test(kind) && !ADDRESS_TYPES.test(kind)) return { line, value: whole, skip: kindAsReason(kind) };
  const revoked = isSet(attribute.deleted) || isSet(object.deleted) || undefined;
  if (!revoked && /^(?:false|0)$/.test(textOf(attribute.to_ids)))
    return { line, value, skip: 'not meant for detection (to_ids)' };
  // Another Reefbell deletes what it no longer lists and merely copies tags, so its false-positive tags are ignored.
  if (!revoked && !isRelayed(attribute) && tagsOf(attribute).some((tag) => FALSE_POSITIVE.test(tag)))
    return { line, value, skip: 'marked as innocent' };
  const id = textOf(attribute.uuid);
  const modified = Math.max(...[attribute, object].map(({ timestamp }) => parseDate(textOf(timestamp)) ?? 0));
  return {
    line,
    value,
    type: taggedType(attribute),
    firstSeen: parseDate(textOf(attribute.first_seen) || textOf(attribute.timestamp)),
    lastSeen: parseDate(textOf(attribute.last_seen)),
    validUntil: expiryOf(attribute, line, notebook),
    revoked,
    version: id ? { id, modified } : undefined,
    addresses: kind === 'domain|ip' ? [second] : [],
  };
}

export function readAttribute(
  attribute: JsonObject,
  line: number,
  notebook: Notebook,
  object: JsonObject = {},
): Attribute {
  const entry = withOwnVerdict(entryOf(attribute, object, line, notebook), attribute);
  const isLive = !isSet(attribute.deleted) && !isSet(object.deleted);
  // Search results mix the attributes of many events (each has `Event`), so their links aren't used as references.
  const isReference =
    attribute.type === 'link' && isLive && !isSet(attribute.to_ids) && !attribute.Event && isLink(entry.value);
  const relayed = entry.skip ? undefined : relayedAttribute(attribute);
  Object.assign(entry, relayed?.claim);
  return { entry, labels: labelsOf(attribute), isReference, references: relayed?.references ?? [] };
}

/** Whether an attribute with the labels `told` may be attached to an entry marked `tlp` without leaking it. */
function mayGoWith(told: Labels, tlp: Tlp | undefined): boolean {
  const own = tlpOf(told);
  return !narrows(own) || strictest(own, tlp) === tlp;
}

/**
 * Reads a MISP object, and attaches its addresses to its names. An address is not attached if it has an end date, or a
 * stricter TLP marking than the name.
 */
export function readObject(object: JsonObject, line: number, notebook: Notebook): Attribute[] {
  const labels = labelsOf(object);
  const members = objectsIn(object.Attribute).map((given) => {
    const attribute = readAttribute(given, line, notebook, object);
    return { attribute, own: attribute.labels, isAddress: ADDRESS_TYPES.test(textOf(given.type)) };
  });
  const addresses = members.filter(
    ({ isAddress, attribute: { entry } }) => isAddress && !entry.skip && !entry.revoked && !entry.validUntil,
  );
  return members.map(({ attribute, own, isAddress }) => {
    attribute.labels = joinLabels(own, labels);
    const tlp = strictest(tlpOf(own), labels.tlp);
    for (const address of isAddress ? [] : addresses) {
      if (mayGoWith(address.own, tlp)) attribute.entry.addresses?.push(address.attribute.entry.value);
    }
    return attribute;
  });
}

/** Collects an event's reference links as its attributes are read, leaving out links to the event's own threats. */
export class EventLinks {
  private readonly links: Attribute[] = [];
  private readonly hosts: Set<string> = new Set();

  add(attribute: Attribute): void {
    if (attribute.isReference && this.links.length < MOST_LINKS) this.links.push(attribute);
    else if (!attribute.entry.skip && this.hosts.size < MOST_HOSTS) this.hosts.add(hostOf(attribute.entry.value));
  }

  factsOf(event: JsonObject): EventFacts {
    const links = this.links.filter(({ entry }) => !this.hosts.has(hostOf(entry.value)));
    return { type: taggedType(event), labels: labelsOf(event), links };
  }
}

export function finish({ entry, labels: own, references }: Attribute, event: EventFacts): Entry {
  const labels = joinLabels(own, event.labels);
  entry.tlp = tlpOf(labels);
  if (entry.skip) return entry;
  entry.type ??= event.type;
  const links = event.links.filter((link) => mayGoWith(link.labels, entry.tlp)).map((link) => link.entry.value);
  const tags = labels.tags.filter((tag) => !tag.startsWith('reefbell:type='));
  entry.context = contextFrom({ families: labels.families, tags, references: [...references, ...links] }, [
    entry.value,
  ]);
  return entry;
}

/** Returns the entries of an event that is already wholly in memory. */
export function eventEntries(event: JsonObject, line: number, notebook: Notebook): Entry[] {
  const attributes = [
    ...objectsIn(event.Attribute).map((attribute) => readAttribute(attribute, line, notebook)),
    ...objectsIn(event.Object).flatMap((object) => readObject(object, line, notebook)),
  ];
  const links = new EventLinks();
  for (const attribute of attributes) links.add(attribute);
  const facts = links.factsOf(event);
  return attributes.map((attribute) => finish(attribute, facts));
}
