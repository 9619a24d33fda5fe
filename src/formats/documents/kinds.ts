import { typeFromLabel } from './labels.js';

const HOST_KIND =
  /^(?:intel::)?(?:domain|hostname|host|fqdn|url|uri|ip|ipv[46]|addr|cidr)(?:[ _:|-]?(?:name|address|addr|port|path|ip|src|dst)){0,2}$/i;
const OTHER_KIND =
  /hash|md5|sha-?\d|e-?mail|(?<!pro)file(?!less)|mutex|regi?s?t?r?y?.?key|cve|yara|ja3|asn|wallet|user.?agent|^(?:link|comment|text|info|registrar|description|references?|notes?|path|registry|command.?(?:line)?|process.?(?:name)?|package.?(?:name)?|target-\w+|whois-[\w-]+)$/i;
/** Top-level names that are far more often a file's ending. */
const USUAL_FILE_NAME = /^[^/]+\.(?:zip|mov|sh|py|md|so|cab|java|map|properties|data|config|save|target|services?)$/i;
/** Some of these endings are top-level names too, so the normaliser can't tell. */
const FILE_NAME =
  /^[^/]+\.(?:zip|mov|sh|py|pl|md|so|rs|ps|cab|app|one|pub|java|run|exe|dll|sys|bin|bat|ps1|vbs|js|hta|lnk|msi|apk|jar|rar|7z|iso|pdf|docx?|xls[xm]?|txt|dat)$/i;

/** Whether a cell such as `sha256` or `file_path` says that its row is about no host. "Wallet drainer" is a threat's type. */
export function isOtherKind(text: string, value: string = ''): boolean {
  return OTHER_KIND.test(text) && (!typeFromLabel(text) || isUsuallyFileName(value));
}

export function isUsuallyFileName(text: string): boolean {
  return USUAL_FILE_NAME.test(text);
}

/** Whether a cell says what sort of indicator its row has. */
export function isKind(text: string): boolean {
  return HOST_KIND.test(text) || (/^[\w:|-]{3,24}(?: \w+)?$/.test(text) && isOtherKind(text));
}

export function isHostKind(text: string): boolean {
  return HOST_KIND.test(text);
}

export function couldBeFileName(text: string): boolean {
  return FILE_NAME.test(text);
}
