import { refang } from '../../../core/defang.js';
import { normalise } from '../../../core/normalise.js';
import { joinRanges, RANGE_NOTATION } from '../../../core/range-notation.js';

/** Something in a text that could be a name, a URL or an address. */
export interface Candidate {
  /** The value with any defanging undone, so `bad[.]test` becomes `bad.test`. */
  value: string;
  kind: 'name' | 'url' | 'address' | 'other';
  isDefanged: boolean;
  /** True if the value directly follows a slash or a placeholder, so it may be only part of a path or name. */
  isFragment: boolean;
  /** True if the value is the rest of a name whose first labels are a placeholder, as in `[redacted].bad.test`. */
  isParent: boolean;
  /** True for an AsciiDoc link, which has its text in brackets after the URL. */
  isLink: boolean;
  /** The text between this candidate and the previous one (`before`) or the next one (`after`). */
  before: string;
  after: string;
}

/** Stands for a defanged dot, so that a name is found whole and is still known to be defanged. */
const DOT = '\ue000';
/** Inserted before a defanged scheme such as `hxxp`, so that the URL is still known to be defanged after refanging. */
const SIGN = '\ue001';
const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
/** Includes U+FFFD, the replacement character, so that a name with bad bytes is matched and skipped as a whole. */
const LETTER = String.raw`(?:(?!${IDEOGRAPH})[\p{L}\p{M}\p{N}_\ufffd\u00ad\u200b-]|%[\da-f]{2})`;
/** Chinese, Japanese, Korean and Thai may put no space before a name, so their characters end a Latin label. */
const LABEL = `(?:${LETTER}{1,300}|${IDEOGRAPH}{1,63})`;
const REST = String.raw`[^\s"'\x60<>|“”，。、]*`;
const URL_START = String.raw`(?:\b[a-z][a-z\d+*]{1,9}:\/\/|\\\\(?=[\w-]+[.${DOT}]))`;
const HOST = String.raw`(?<!${LETTER})(?:[\w.+${DOT}-]{1,64}@)?(?:${LABEL}[.${DOT}]){1,126}${LABEL}(?::\d{1,5})?(?:\/${REST})?`;
const IPV6 = String.raw`(?<![\w:])[23][\da-f]{3}:[\da-f:]{1,35}(?:\/\d{1,3})?`;
const RANGE = String.raw`(?<![\w.${DOT}])${RANGE_NOTATION.replaceAll('\\.', `[.${DOT}]`)}(?![\w-]|[.${DOT}]\w)`;
const ADDRESS = String.raw`(?:\d{1,3}(?:[.${DOT}]\d{1,3}){3}|[23][\da-f]{3}:[\da-f:]{1,35})`;
const ADDRESS_PAIR = new RegExp(String.raw`${ADDRESS}(?:[^\d\n]{1,20}${ADDRESS}|[ (/–-]{2,9}\d{1,3}\b\)?)`, 'gi');
const CANDIDATE = new RegExp(
  `${URL_START}(?:(?![,;]${SIGN}?https?:)${REST.slice(0, -1)})+|${RANGE}|${IPV6}|${HOST}`,
  'giu',
);
const SCHEME = /\bh(?:xx|xt|tx|\*\*|__|\[(?:tt|xx)\])p|\bhttps?\[/gi;
const MARKUP = /`\+{1,2}|\+{1,2}`|<\/?(?:code|tt|b|i|br|td|li|p)\s?\/?>|(?<!h)\*\*|&nbsp;/gi;
/** Matches a Markdown link. Its URL either repeats the link's text, or is a reference that explains the text. */
const LINK = /\[((?:[^[\]]|\[[.:]\]){1,300})\]\((https?:[^)\s]+)\)/g;
const LINK_TEXT = /^https?:\/\/(?:[^/[]+\[|[^[]*[^=[]\[(?:[^[\]]*$|["\p{Lu}]))/u;
const PLACEHOLDER = /(?:[[{][a-z][a-z _-]{2,30}[\]}]|<(?:redacted|random|victim|target|company)[\w -]{0,20}>|_ _? ?)$/i;
const TRAILING = /(?:[.,;:!?*_+)\]}»’]|['’]s){1,8}$/;

export function candidatesIn(line: string): Candidate[] {
  const plain = line.replace(LINK, (_, text: string, url: string) =>
    /\w\.\w|\[\.\]/.test(text) && !text.includes(' ') ? ` ${text} ` : `${text}, see ${url} `,
  );
  const spelled = refang(plain.replace(MARKUP, ' ').replace(SCHEME, `${SIGN}$&`), DOT);
  const text = withRangesJoined(spacedName(spelled));
  const candidates: Candidate[] = [];
  const hidesPorts = line.includes('[:]');
  let end = 0;
  for (const match of text.matchAll(CANDIDATE)) {
    const isLink = LINK_TEXT.test(match[0]) && !match[0].includes(DOT);
    const written = match[0]
      .replace(/\.\*$/, '.x')
      .replace(TRAILING, '')
      .replace(/^_+/, '')
      .replace(isLink ? /\[.*/ : /\[[^[\]]*$/, '');
    const value = written.replaceAll(DOT, '.').replaceAll(SIGN, '');
    const before = text.slice(end, match.index);
    const host = written.replace(/^\w+:\/\//, '').split('/', 1)[0] ?? '';
    const defanged =
      host.includes(DOT) ||
      before.endsWith(SIGN) ||
      (hidesPorts && host.includes(':') && !line.slice(0, 10_000).includes(host));
    const kind = kindOf(value);
    if (kind === 'other' && !defanged && !value.includes('\ufffd')) continue;
    const last = candidates.at(-1);
    const between = before.replaceAll(SIGN, '').replaceAll(DOT, '.');
    if (last) last.after = between;
    const whole = { value, isFragment: false, isParent: false };
    candidates.push({
      ...(kind === 'name' ? { ...whole, ...cutFrom(value, between.slice(-70)) } : whole),
      kind,
      isDefanged: defanged,
      isLink: isLink && !defanged,
      before: between,
      after: '',
    });
    end = match.index + match[0].length - (TRAILING.exec(match[0])?.[0].length ?? 0);
  }
  const last = candidates.at(-1);
  if (last) last.after = text.slice(end).replaceAll(DOT, '.').replaceAll(SIGN, '');
  return candidates;
}

/** `joinRanges` knows only real dots, so the defanged ones are put back in the addresses afterwards. */
function withRangesJoined(text: string): string {
  return text.replace(ADDRESS_PAIR, (pair) => {
    const live = pair.replaceAll(DOT, '.');
    // `joinRanges` takes any pair that is its whole input for a range. The added space turns that rule off.
    const joined = joinRanges(`${live} `).trimEnd();
    return joined === live ? pair : pair.includes(DOT) ? joined.replace('.', DOT) : joined;
  });
}

/** Some authors defang with a space, as in `bad .com`. Only a line with nothing else on it is surely a name. */
function spacedName(line: string): string {
  return line.replace(/^([-*•\s]*[a-z\d][a-z\d.-]{2,250}) \. ?([a-z]{2,24})\s*$/, `$1${DOT}$2`);
}

/** Uses the text just before a name to decide whether the name is whole, a fragment, or the parent of a hidden name. */
function cutFrom(name: string, before: string): Partial<Candidate> {
  if (/[\]>}]\.$/.test(before)) return { isParent: true };
  if (!PLACEHOLDER.test(before)) return { isFragment: /(?:[\w\]%>][/\\]|\w\*+\.?)$/.test(before) };
  const parent = name.slice(name.indexOf('.') + 1);
  return kindOf(parent) === 'name' ? { value: parent, isParent: true } : { isFragment: true };
}

function kindOf(value: string): Candidate['kind'] {
  const result = normalise(value);
  if (result.kind === 'rejected') return result.reason === 'address range' ? 'address' : 'other';
  return value.includes('://') ? 'url' : result.kind === 'domain' ? 'name' : 'address';
}
