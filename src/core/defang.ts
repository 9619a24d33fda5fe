const DOT = /\s?[[({]\s?(?:\.|dot)\s?[\])}]\s?|\\\.|\[,\]|\[\.(?=\w)|(?<=\w)\.\](?=\w)/gi;
const PUNCTUATION = /[[({](:\/\/|:|\/|@)[\])}]/g;
const SCHEME = /\b(?:h(?:xx|\*\*|\[(?:tt|xx)\])p|meow|fxp)(s?)(?=:\/)/gi;
/** Schemes that lost their colon or slashes, or have an optional s. */
const BROKEN_SCHEME = /\bh(?:xxps?(?:\/\/|:(?=[a-z]))|(?:xx|tt)p\[s\]:\/\/)/gi;
const DEFANGED = /[[({]\s?(?:\.|dot|:\/\/|:)\s?[\])}]|\bh(?:xx|\*\*)ps?[:/[]|[a-z\d](?:\[,\]|\[\.|\.\])[a-z\d]/i;

/** Undoes the spellings that keep a malicious name from becoming a link: `hxxp://bad[.]test`. */
export function refang(text: string): string {
  return text.replace(DOT, '.').replace(PUNCTUATION, '$1').replace(BROKEN_SCHEME, 'http://').replace(SCHEME, 'http$1');
}

export function isDefanged(text: string): boolean {
  return DEFANGED.test(text);
}
