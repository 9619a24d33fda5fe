import type { Context } from '../../../core/context.js';
import type { ThreatType } from '../../../core/threat.js';
import { narrows, type Tlp } from '../../../core/tlp.js';
import { few, galaxyFamily } from '../../context.js';
import { statedInField } from '../../markings/statements.js';
import { strictestOf, tlpOfTag } from '../../markings/words.js';
import { typeFromLabel } from '../labels.js';
import { isObject, isSet, type JsonObject, objectsIn, textOf } from './values.js';

/** The tags, galaxies and distribution of an event, object or attribute. They apply to everything inside it. */
export interface Labels extends Pick<Context, 'families' | 'tags'> {
  tlp: Tlp | undefined;
  /** True if distribution is limited to one organisation or a sharing group. A TLP marking overrides this. */
  isRestricted: boolean;
}

export function isRestricted(distribution: string): boolean {
  return /^(?:[04]|your organi[sz]ation only|sharing group)$/i.test(distribution);
}

function tagsOn(owner: JsonObject): JsonObject[] {
  const joined = [...objectsIn(owner.EventTag), ...objectsIn(owner.AttributeTag)].map((link) => link.Tag);
  return [owner.Tag, joined]
    .flat()
    .flatMap((tag) => (isObject(tag) ? [tag] : typeof tag === 'string' ? [{ name: tag }] : []));
}

export function tagsOf(owner: JsonObject): string[] {
  return tagsOn(owner).map((tag) => textOf(tag.name));
}

export function taggedType(owner: JsonObject): ThreatType | undefined {
  return typeFromLabel(
    tagsOf(owner)
      // An attack pattern, such as "Exfiltration Over C2 Channel", is one step of an attack, not the threat's type.
      .filter((tag) => !tag.includes('attack-pattern'))
      .join(' '),
  );
}

function familiesOf(owner: JsonObject): string[] {
  return objectsIn(owner.Galaxy).flatMap((galaxy) =>
    objectsIn(galaxy.GalaxyCluster)
      .filter((cluster) => !isSet(cluster.local))
      .flatMap((cluster) => galaxyFamily(textOf(galaxy.type ?? cluster.type), textOf(cluster.value)) ?? []),
  );
}

/** In search results, an attribute carries stubs of its event and object, and their labels count as the attribute's. */
export function labelsOf(owner: JsonObject): Labels {
  const owners = [owner, owner.Object, owner.Event].filter(isObject);
  const tags = owners.flatMap(tagsOn);
  return {
    tlp: strictestOf([
      ...tags.map((tag) => tlpOfTag(textOf(tag.name))),
      // A TLP in a title or comment counts only if it restricts sharing. It must not lift a limited distribution.
      ...owners.flatMap(({ info, comment }) => statedInField(textOf(info ?? comment)).filter(narrows)),
    ]),
    isRestricted: owners.some(({ distribution }) => isRestricted(textOf(distribution))),
    families: few(owners.flatMap(familiesOf), 'families'),
    // MISP doesn't share local or non-exportable tags, so they are left out here too.
    tags: tags
      .filter((tag) => !isSet(tag.local) && isSet(tag.exportable ?? true))
      .slice(0, 500)
      .map((tag) => textOf(tag.name)),
  };
}

export function joinLabels(inner: Labels, outer: Labels): Labels {
  return {
    tlp: strictestOf([inner.tlp, outer.tlp]),
    isRestricted: inner.isRestricted || outer.isRestricted,
    families: [...inner.families, ...outer.families],
    tags: [...inner.tags, ...outer.tags],
  };
}
