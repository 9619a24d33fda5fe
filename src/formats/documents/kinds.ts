import { excerpt } from '../../core/text.js';
import { typeFromLabel } from './labels.js';
import { readPhrase } from './vocabulary.js';

const HOST_KIND =
  /^(?:intel::)?(?:domain|hostname|host|fqdn|dns|url|uri|ip|ipv[46]|addr|cidr|netblock|subnet)(?:[ _:|-]?(?:name|address|addr|port|path|ip|src|dst|range|cidr)){0,2}$/i;
const OTHER_KIND =
  /hash|md5|sha-?\d|e-?mail|(?<!pro)file(?!less)|mutex|regi?s?t?r?y?.?key|cve|yara|ja3|asn|wallet|user.?agent|^(?:link|comment|text|info|registrar|description|references?|notes?|path|registry|command.?(?:line)?|process.?(?:name)?|package.?(?:name)?|target-\w+|whois-[\w-]+)$/i;
/** Matches a name whose ending could be a top-level domain, but is far more often a file extension. */
const USUAL_FILE_NAME = /^[^/]+\.(?:zip|mov|sh|py|md|so|cab|java|map|properties|data|config|save|target|services?)$/i;
/** Matches common file extensions. Some are top-level domains too, so `normalise` would accept such a file name. */
const FILE_NAME =
  /^[^/]+\.(?:zip|mov|sh|py|pl|md|so|rs|ps|cab|app|one|pub|java|run|exe|dll|sys|bin|bat|ps1|vbs|js|hta|lnk|msi|apk|jar|rar|7z|iso|pdf|docx?|xls[xm]?|txt|dat)$/i;

/** An app's id starts with a top-level domain, as in `com.maker.app`. */
const PACKAGE_NAME = /^(?:com|org|net|io)\.[\w-]+\.[\w.-]+$/;

/**
 * Interprets a cell such as `domain`, `sha256` or `wallet drainer`, which says what its row's value is.
 *
 * `host` means that the value is a name, URL or address. `doubtful` means a host that isn't called a threat, as in
 * "sender domain". `threat` means that the cell gives a threat's type. `other` means that the value is not a host.
 */
export function meaningOfKind(text: string): 'host' | 'doubtful' | 'threat' | 'other' | 'unknown' {
  if (HOST_KIND.test(text)) return 'host';
  const { thing, standing } = readPhrase(text);
  if (thing && standing !== 'unknown') return standing === 'cleared' ? 'doubtful' : 'host';
  if (OTHER_KIND.test(text) && !typeFromLabel(text)) return 'other';
  if (thing) return 'doubtful';
  return typeFromLabel(text) && !/\b(?:files?|hash|samples?|names?|packages?|apps?)$/i.test(text)
    ? 'threat'
    : 'unknown';
}

/** The reason for skipping a row of this kind. */
export function kindAsReason(kind: string): string {
  return `its kind is ${excerpt(kind, 60)}`;
}

export function isPackageName(text: string): boolean {
  return PACKAGE_NAME.test(text);
}

export function isUsuallyFileName(text: string): boolean {
  return USUAL_FILE_NAME.test(text);
}

/** Whether a cell says what sort of indicator its row has. */
export function isKind(text: string): boolean {
  return HOST_KIND.test(text) || (/^[\w:|-]{3,24}(?: \w+)?$/.test(text) && meaningOfKind(text) === 'other');
}

export function isHostKind(text: string): boolean {
  return HOST_KIND.test(text) || (readPhrase(text).thing !== undefined && readPhrase(text).standing === 'plain');
}

export function couldBeFileName(text: string): boolean {
  return FILE_NAME.test(text);
}
