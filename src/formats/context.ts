import { CONTEXT_LIMITS, type Context } from '../core/context.js';
import { isDefanged, refang } from '../core/defang.js';
import { isMarkingTag } from '../core/tlp.js';

const NO_FAMILY =
  /^(?:\w+\.)?unknown|^(?:|none|null|nan|n\/?a|-|\?+|unclassified|unidentified|other|true|false|yes|no|y|n|malware|[\d.]+|[0-9a-f]{32,})$|:\/\//i;
const NO_TAG = /^(?:|none|null|nan|n\/?a|-|unknown(?: malware)?)$/i;
const GALAXY_TAG = /^misp-galaxy:([\w -]+)="?(.*?)"?$/i;
const FAMILY_GALAXY =
  /^(?:malpedia|ransomware|tool|rat|botnet|banker|stealer|backdoor|android|cryptominers|exploit-kit|stalkerware|mitre-(?:[a-z]+-attack-)?(?:malware|tool))$/i;
/** MITRE's names end in their number. */
const ATTACK_ID = / - S\d{4}$/;
const HOST = /^(?:\w+:\/\/)?(?:[^/@]*@)?(?:www\.|\*\.)?([^/:?#]*)/;

/** The family that a MISP galaxy's cluster names, if it is a galaxy of malware. */
export function galaxyFamily(galaxy: string, cluster: string): string | undefined {
  return FAMILY_GALAXY.test(galaxy) ? cluster.replace(ATTACK_ID, '') : undefined;
}

export function hostOf(value: string): string {
  return HOST.exec((/[[({]|^hxx/i.test(value) ? refang(value) : value).toLowerCase())?.[1] ?? '';
}

/** A source defangs what it thinks dangerous, so such a link is no reference. */
export function isLink(text: string): boolean {
  return /^https?:\/\/[^\s/]\S*$/i.test(text) && !isDefanged(text.slice(0, text.indexOf('/', 8) >>> 0));
}

/** An entry's context, less placeholders, markings, and links that lead to the `threats` themselves. */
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

/** Enough past the limit for the cut to be noticed, but not an event's thousand tags on each of its entries. */
export function few(values: string[], field: keyof Context): string[] {
  return values.length < 2 ? values : [...new Set(values)].slice(0, 2 * CONTEXT_LIMITS[field].most);
}

function areKin(a: string, b: string): boolean {
  return a === b || a.endsWith(`.${b}`) || b.endsWith(`.${a}`);
}
