const DOT =
  /\s?\\?(?:\[\[\.\]\]|[[({]\s?(?:\.|dot|。)\s?\\?[\])}])\s?|\\\.|\[,\]|(?:\[|(?<=\w)[({])\.(?=\w)|(?<=\w)\.[\])}](?=\w)/gi;
const PUNCTUATION = /\\?[[({](:\/\/|\/\/|:|\/|@)\\?[\])}]|\[(:)(?=\/\/)|(:)\](?=\/\/)/g;
const SCHEME = /\b(?:h(?:xx|xt|tx|\*\*|__|\[(?:tt|xx)\])p|meow|fxp)(s?)(?=:\/)/gi;
const AT_SIGN = /(?<=\w) ?[[({] ?(?:at|@) ?[\])}] ?(?=\w)/gi;
/** Schemes that lost their colon or slashes, or have an optional s. */
const BROKEN_SCHEME = /\bh(?:xxps?(?:\/\/|:(?=[a-z]))|(?:xx|tt)p(?:\[s\]|s?\[\]):\/\/)/gi;
/** In a live URL a backslash ends the host, as browsers read it. Elsewhere `\.` is a defanged dot. */
const LIVE_BACKSLASH = /(\bhttps?:\/\/[^\s/\\?#.]*\.[^\s/\\?#]*)\\(?=\.)/gi;
const DEFANGED =
  /[[({]\s?(?:\.|dot|:\/\/|:)\s?\\?[\])}]|\bh(?:xx|xt|tx|\*\*|__)ps?[:/[\\]|[a-z\d](?:\[,\]|[[({]\.|\.[\])}])[a-z\d]/i;

/** Matches every text that `refang` could change. Most texts don't match, so `refang` can skip its replacements. */
const MAY_BE_DEFANGED = /[\\[\](){}]|h(?:xx|xt|tx|\*\*|__)p|meow|fxp/i;

/** Undoes the spellings that keep a malicious name from becoming a link: `hxxp://bad[.]test`. */
export function refang(text: string, dot: string = '.'): string {
  if (!MAY_BE_DEFANGED.test(text)) return text;
  return text
    .replace(LIVE_BACKSLASH, '$1/')
    .replace(DOT, dot)
    .replace(PUNCTUATION, '$1$2$3')
    .replace(AT_SIGN, '@')
    .replace(BROKEN_SCHEME, 'http://')
    .replace(SCHEME, 'http$1');
}

export function isDefanged(text: string): boolean {
  return DEFANGED.test(text);
}

/**
 * Defangs names for a message, because mail and chat programs turn them into links, and spam filters drop such mail.
 */
export function defang(text: string): string {
  return text.replace(/(?<=[\p{L}\p{N}_-])\.(?=[\p{L}\p{N}_-])/gu, '[.]').replace(/\bhttp(?=s?:\/\/)/gi, 'hxxp');
}
