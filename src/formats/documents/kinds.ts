const HOST_KIND =
  /^(?:intel::)?(?:domain|hostname|host|fqdn|url|uri|ip|ipv[46]|addr)(?:[ _:|-]?(?:name|address|addr|port|path|ip|src|dst)){0,2}$/i;
const OTHER_KIND =
  /hash|md5|sha-?\d|e-?mail|file|mutex|regi?s?t?r?y?.?key|cve|yara|ja3|asn|cidr|wallet|user.?agent|^(?:link|comment|text|description|references?|notes?|path|registry|command.?(?:line)?|process.?(?:name)?|package.?(?:name)?|target-\w+|whois-[\w-]+)$/i;
/** Some of these endings are top-level names too, so the normaliser can't tell. */
const FILE_NAME =
  /^[^/]+\.(?:zip|mov|sh|py|pl|md|so|rs|ps|cab|app|one|pub|java|run|exe|dll|sys|bin|bat|ps1|vbs|js|hta|lnk|msi|apk|jar|rar|7z|iso|pdf|docx?|xls[xm]?|txt|dat)$/i;

/** Whether a cell such as `sha256` or `file_path` says that its row is about no host. */
export function isOtherKind(text: string): boolean {
  return OTHER_KIND.test(text);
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
