import { readPhrase } from '../vocabulary.js';

/**
 * What a heading, a label or a column says about the values under it. `hosts` means only that they are hosts or
 * indicators, as under "Domains", without calling them threats.
 */
export type Mark = 'threat' | 'hosts' | 'innocent' | 'doubtful' | 'reference' | 'file' | 'package';

const NOT_INNOCENT =
  /compromis|hacked|hijack|infected|inject|look.?alike|looking|(?:imperson|mimic|spoof|masquerad|imitat|typosquat|resembl|pos|disguis)\w{0,6}(?:ing|es|s| as)\b|\bfake\b/;
const CALLED_INNOCENT =
  /\b(?:legit(?:imate)?|benign|innocent|harmless|(?:not|non)[ -](?:\w+ ){0,2}(?:malicious|iocs?|indicators?)|false positives?|do not block|for context only)\b|^\W*(?:an? |the )?victim(?:\W*$|(?:'s)? (?:\w+ )?(?:domain|(?:web)?site|host|server|ip|org\w*|company|machine|network))/;
const INNOCENT_ROLE =
  /^\W*(?:target|decoy|(?:spoofed|impersonated|targeted) (?:brand|site|domain)|(?:connectivity|ip) (?:check|lookup))\W*$/;
const INNOCENT_THINGS =
  /^(?:legit\w*|benign|clean|safe|trusted|victims?|targets?|decoys?|official|genuine|original|real|(?:allow|white) ?list\w*)$|\b(?:legit(?:imate)?|benign|clean|trusted|victim|target(?:ed)?|impersonated|spoofed|decoy|official|genuine|non ?malicious|(?:allow|white) ?listed) (?:\S+ ){0,3}?(?:domains?|(?:web)?sites?|urls?|hosts?|traffic|brands?|servers?|services?|links?|pages?|ips?|addresses|platforms?|infrastructure|organi[sz]ations?|banks?|companies)\b|\b(?:(?:services|banks|brands|sites|websites|domains|apps) (?:targeted|impersonated|spoofed)|(?:not|non) (?:\w+ ){0,2}malicious|false positives?|do not block|(?:allow|white) ?list|connectivity checks?|ip (?:address )?(?:check|lookup)s?|(?:are|is) (?:legitimate|benign))\b/;
const THREAT =
  /\b(?:c2s?|c&cs?|c\+c|cnc|command (?:and|&) control|control servers?|malicious|malware|phish\w*|payloads?|compromised|hacked|infrastructure|attackers?|actor controlled|fake|scams?|fraud\w*|exfil\w*|droppers?|download\w*|distribution|lures?|landing|redirect\w*|staging|traffic|network|block(?:ed|list)?|blacklist|typosquat\w*|look ?alikes?|botnet|panels?|stealer|backdoor|loader|dga)\b/;
const HOSTS =
  /\b(?:iocs?|indicators?|observables?|domains?|hosts?|hostnames?|fqdns?|urls?|uris?|ips?|ipv[46]|servers?|(?:web)?sites?)\b|домен/;
const REFERENCE =
  /\b(?:references?|further reading|see also|read more|more (?:info|information|details)|related (?:posts?|articles?|research|reading|reports?|work)|articles?|blog(?: ?posts?)?|authors?|credits?|copyright|sources|(?:full|our) report|white ?papers?|publications?|acknowledge?ments?|write ?ups?|original (?:post|tweet|report)s?|whois|registrars?|providers?|hosters?|asn?|name ?servers?)\b|^(?:sources?|links?|reports?|press|news|contacts?|licen[cs]e)$/;
const FILE =
  /\b(?:file ?names?|files?|hash(?:es)?|sha ?\d+|md5|samples?|attachments?|paths?|detections?|verdicts?|mutex(?:es)?|registry|process(?:es)?|yara|scripts?|archives?|binar(?:y|ies)|modules?|librar(?:y|ies)|app names?)\b/;
const PACKAGE = /\b(?:packages?|(?:app|bundle|application) ids?)\b/;
const PLACE =
  /\b(?:domains?|urls?|hosts?|hosting|servers?|c2s?|c&cs?|locations?|links?|sites?|traffic|ips?|from|network)\b/;

function simplified(text: string): string {
  return text
    .slice(0, 300)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}&+]+/gu, ' ')
    .replace(/\b(indicators?) of compromise/, '$1')
    .trim();
}

/** The first test that matches decides, so "Legitimate servers abused by the malware" is not marked as a threat. */
export function markOf(label: string): Mark | undefined {
  const text = simplified(label);
  if (text === '') return undefined;
  const isExcepted = NOT_INNOCENT.test(text);
  if (/\babused\b|\bsinkhole/.test(text) && !isExcepted) return 'doubtful';
  if (INNOCENT_THINGS.test(text) && !isExcepted) return 'innocent';
  if (readPhrase(label).standing === 'cleared' && !isExcepted) return 'doubtful';
  const isPlace = PLACE.test(text);
  if (PACKAGE.test(text) && !isPlace) return 'package';
  if (FILE.test(text) && !isPlace) return 'file';
  if (THREAT.test(text) || isExcepted) return 'threat';
  if (REFERENCE.test(text)) return 'reference';
  return HOSTS.test(text) ? 'hosts' : undefined;
}

/** Whether a heading or label says outright that indicators follow. "Download:" doesn't: ordinary mail has it too. */
export function announcesIndicators(label: string): boolean {
  return /\b(?:iocs?|indicators?|observables?|c2s?|c&cs?|cnc|command (?:and|&) control|malicious|(?:block|black) ?list|(?:phishing|malware|attackers?|botnet) (?:\w+ )?(?:domains?|urls?|hosts?|sites?|servers?|infrastructure|ips?))\b/.test(
    simplified(label),
  );
}

/** Whether a remark beside a name says that the name is not a threat. */
export function callsInnocent(remark: string): boolean {
  const text = remark.slice(0, 300).toLowerCase();
  return (CALLED_INNOCENT.test(text) || INNOCENT_ROLE.test(text)) && !NOT_INNOCENT.test(text);
}
