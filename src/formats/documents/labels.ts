import type { ThreatType } from '../../core/threat.js';

/** The first pattern that matches wins, so "malware C2" gets the type `botnet`. */
const LABELS: [ThreatType, RegExp][] = [
  ['botnet', /\b(?:botnets?|c2|c&c|cnc|command (?:and|&) control|dga)\b/],
  ['phishing', /\b(?:\w*phish(?:ing)?|smishing|\w*scams?|drainers?|fraud|credential (?:theft|harvesting))\b/],
  ['exploit', /\bexploit(?:s|ation|kit)?\b/],
  [
    'malware',
    /\b(?:malware|payload|\w*ransomware|trojan|\w*stealer|spyware|stalkerware|virus|worm|backdoor|dropper|rat|(?:async|dc|nj|quasar|remcos|venom)rat|remcos|xworm|clickfix|malvertising|distribution site)\b/,
  ],
  ['crawler', /\b(?:crawlers?|scrapers?|scanners?|refer+er spam)\b/],
];

/** The type that a feed's label or tags name. A label such as `malicious` names none. */
export function typeFromLabel(label: string): ThreatType | undefined {
  const text = label.slice(0, 1000).normalize('NFKC').toLowerCase().replace(/[_-]/g, ' ');
  return LABELS.find(([, pattern]) => pattern.test(text))?.[0];
}

/** Finds a threat type in free text. Paths are ignored, since `/payload.exe` doesn't describe the threat. */
export function typeInRemark(text: string): ThreatType | undefined {
  return typeFromLabel(
    text
      .slice(0, 200)
      .replace(/\b(?:not?|non|anti)[ -](?:an? )?\w+/gi, ' ')
      .replace(/\S*(?:^\/|\s\/|\w[./\\]\w)\S*/g, ' '),
  );
}

const LEVELS = new Map(Object.entries({ certain: 1, high: 0.9, medium: 0.6, moderate: 0.6, low: 0.4 }));

/** Reads 0.75, 75, 75% or `high`. On a scale known to be percent, 1 is one percent. */
export function confidenceFrom(text: string, percent: boolean): number | undefined {
  const [, digits, sign] = /^(\d+(?:[.,]\d+)?) ?(%?)$/.exec(text) ?? [];
  if (!digits) return LEVELS.get(text.toLowerCase());
  const number = Number(digits.replace(',', '.'));
  if (number > 100) return undefined;
  return sign || number > 1 || (percent && Number.isInteger(number)) ? number / 100 : number;
}
