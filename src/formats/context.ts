import { CONTEXT_LIMITS, type Context } from '../core/context.js';
import { isDefanged, refang } from '../core/defang.js';
import { isMarkingTag } from '../core/tlp.js';

const NO_FAMILY =
  /^(?:\w+\.)?unknown|^(?:|none|null|nan|n\/?a|-|\?+|unclassified|unidentified|other|true|false|yes|no|y|n|malware|[\d.]+|[0-9a-f]{32,})$|:\/\//i;
const NO_TAG = /^(?:|none|null|nan|n\/?a|-|unknown(?: malware)?)$/i;
const GALAXY_TAG = /^misp-galaxy:([\w -]+)="?(.*?)"?$/i;
const FAMILY_GALAXY =
  /^(?:malpedia|ransomware|tool|rat|botnet|banker|stealer|backdoor|android|cryptominers|exploit-kit|stalkerware|mitre-(?:[a-z]+-attack-)?(?:malware|tool))$/i;
/** MITRE ATT&CK ends a name with its id, as in "Emotet - S0367". */
const ATTACK_ID = / - S\d{4}$/;
const HOST = /^(?:\w+:\/\/)?(?:[^/@]*@)?(?:www\.|\*\.)?([^/:?#]*)/;

/** Returns the malware family that a MISP galaxy's cluster names, or undefined if the galaxy is not about malware. */
export function galaxyFamily(galaxy: string, cluster: string): string | undefined {
  return FAMILY_GALAXY.test(galaxy) ? cluster.replace(ATTACK_ID, '') : undefined;
}

export function hostOf(value: string): string {
  return HOST.exec((/[[({]|^hxx/i.test(value) ? refang(value) : value).toLowerCase())?.[1] ?? '';
}

/** Whether the text is a live link. A source defangs the links that it thinks dangerous, so those aren't references. */
export function isLink(text: string): boolean {
  return /^https?:\/\/[^\s/]\S*$/i.test(text) && !isDefanged(text.slice(0, text.indexOf('/', 8) >>> 0));
}

/**
 * Builds an entry's families, tags and references. Placeholders such as "unknown", TLP tags, and links that lead to the
 * `threats` themselves are left out.
 */
export function contextFrom(given: Partial<Context>, threats: readonly string[]): Context | undefined {
  const families = (given.families ?? []).filter((family) => !NO_FAMILY.test(family));
  const tags: string[] = [];
  for (const tag of given.tags ?? []) {
    const [, galaxy, cluster = ''] = GALAXY_TAG.exec(tag) ?? [];
    const family = galaxy && galaxyFamily(galaxy, cluster);
    if (family) families.push(family);
    else if (!NO_TAG.test(tag) && !isMarkingTag(tag)) tags.push(tag);
  }
  const links = (given.references ?? []).filter(isLink);
  const hosts = links.length > 0 ? threats.map(hostOf) : [];
  const references = links.filter((link) => !hosts.some((host) => areKin(host, hostOf(link))));
  if (families.length + tags.length + references.length === 0) return undefined;
  return { families: few(families, 'families'), tags: few(tags, 'tags'), references: few(references, 'references') };
}

/**
 * Removes duplicates and keeps twice the field's limit. That is enough for a later step to notice that the limit was
 * passed, and avoids copying an event's thousand tags onto each of its entries.
 */
export function few(values: string[], field: keyof Context): string[] {
  return values.length < 2 ? values : [...new Set(values)].slice(0, 2 * CONTEXT_LIMITS[field].most);
}

function areKin(a: string, b: string): boolean {
  return a === b || a.endsWith(`.${b}`) || b.endsWith(`.${a}`);
}
