const DOT = /\s?[[({]\s?(?:\.|dot)\s?[\])}]\s?|\\\./gi;
const PUNCTUATION = /[[({](:\/\/|:|\/|@)[\])}]/g;
const SCHEME = /\b(?:h(?:xx|\*\*|\[(?:tt|xx)\])p|meow|fxp)(s?)(?=:\/)/gi;
const DEFANGED = /[[({]\s?(?:\.|dot|:\/\/|:)\s?[\])}]|\bh(?:xx|\*\*)ps?:/i;

/** Undoes the spellings that keep a malicious name from becoming a link: `hxxp://bad[.]test`. */
export function refang(text: string): string {
  return text.replace(DOT, '.').replace(PUNCTUATION, '$1').replace(SCHEME, 'http$1');
}

export function isDefanged(text: string): boolean {
  return DEFANGED.test(text);
}
