/** Letters that look or sound alike share a code, so that most disguises keep a brand's groups of three letters. */
const CODES = new Uint8Array(128).map((_, code) =>
  code >= 97 && code <= 122 ? code - 96 : code >= 48 && code <= 57 ? 27 : 0,
);
for (const [letter, others] of Object.entries({ i: 'l1', o: '0', e: '3', s: '5z', a: '4', c: 'kq', m: 'n' }))
  for (const other of others) CODES[other.charCodeAt(0)] = CODES[letter.charCodeAt(0)] as number;

const CODE_COUNT = 32;
const GROUPS: number = CODE_COUNT ** 3;
/** The edit distance works on one 32-bit word, so only this many of a brand's codes are compared. */
const MOST_CODES = 31;
const LONGEST_TEXT = 400;

/**
 * Writes a text's letter codes to `codes`, collapsing repeats. A separator and the text's end have the code 0. Returns
 * the number of codes written.
 */
function encode(text: string, codes: Uint8Array): number {
  let length = 0;
  for (let at = 0, last = 0; at <= text.length && length < codes.length; at++) {
    const code = at < text.length ? (CODES[text.charCodeAt(at)] ?? 0) : 0;
    if (code !== last) codes[length++] = code;
    last = code;
  }
  return length;
}

function mostEditsFor(length: number): number {
  return length <= 4 ? 0 : length <= 7 ? 1 : 2;
}

/** Says which of many brands a text may spell, so that only those few need a closer look. */
export class BrandIndex {
  /**
   * For each group of three codes, the indexes of the brands that contain it. A group's slice begins at
   * `starts[group]`.
   */
  private readonly places: Uint32Array;
  private readonly starts: Uint32Array = new Uint32Array(GROUPS + 1);
  /** For each brand and code, a bit for each place where the brand has the code. */
  private readonly masks: Int32Array;
  private readonly lengths: Uint8Array;
  /** How many of each brand's groups a text must have. */
  private readonly needed: Uint8Array;
  /**
   * For each brand, the number of its groups that the current search has found, plus 1,024 times the search's number.
   * That way the counts needn't be cleared between searches.
   */
  private readonly counts: Float64Array;
  private searches: number = 0;
  private readonly codes: Uint8Array = new Uint8Array(LONGEST_TEXT);

  constructor(brands: readonly string[]) {
    this.masks = new Int32Array(brands.length * CODE_COUNT);
    [this.lengths, this.needed] = [new Uint8Array(brands.length), new Uint8Array(brands.length)];
    this.counts = new Float64Array(brands.length);
    const pairs = brands
      .flatMap((brand, place) =>
        this.add(place, brand.replace(/[^a-z\d]/g, '').slice(0, MOST_CODES)).map((group) => ({ group, place })),
      )
      .sort((a, b) => a.group - b.group);
    this.places = Uint32Array.from(pairs, ({ place }) => place);
    for (const { group } of pairs) (this.starts[group + 1] as number)++;
    for (let group = 1; group <= GROUPS; group++) (this.starts[group] as number) += this.starts[group - 1] as number;
  }

  /** Returns the array index of each brand that is within a few edits of some part of the text. */
  suspectsIn(text: string): number[] {
    const { places, starts, counts, needed, codes } = this;
    const length = encode(text, codes);
    const none = ++this.searches * 1024;
    const suspects: number[] = [];
    for (let at = 0, group = 0; at < length; at++) {
      group = ((group << 5) | (codes[at] as number)) & (GROUPS - 1);
      for (let next = starts[group] as number, end = starts[group + 1] as number; next < end; next++) {
        const place = places[next] as number;
        const count = Math.max(none, counts[place] as number) + 1;
        counts[place] = count;
        if (count - none === needed[place] && this.isNearlyIn(place, length)) suspects.push(place);
      }
    }
    return suspects;
  }

  /** Records one brand, and returns its groups of three codes. */
  private add(place: number, brand: string): number[] {
    const length = encode(brand, this.codes) - 1;
    const groups = new Set<number>();
    for (let at = 0, group = 0; at <= length; at++) {
      const code = this.codes[at] as number;
      group = ((group << 5) | code) & (GROUPS - 1);
      if (at > 0) groups.add(group);
      if (at < length) (this.masks[place * CODE_COUNT + code] as number) |= 1 << at;
    }

    this.lengths[place] = Math.max(0, length);
    // A text may lack the two groups at the brand's ends, if the brand is inside a word, and four more for each edit.
    this.needed[place] = Math.max(length <= 3 ? 1 : 2, groups.size - 2 - 4 * mostEditsFor(length));
    return [...groups];
  }

  /** Myers's bit-parallel search, with Hyyrö's extension that counts a swap of neighbours as one edit. */
  private isNearlyIn(place: number, textLength: number): boolean {
    const { masks, codes } = this;
    const length = this.lengths[place] as number;
    const last = 1 << (length - 1);
    const mostEdits = mostEditsFor(length);
    let plus = -1;
    let minus = 0;
    let same = 0;
    let before = 0;
    let distance = length;
    for (let at = 0; at < textLength; at++) {
      const code = codes[at] as number;
      if (code === 0) continue;
      const mask = masks[place * CODE_COUNT + code] as number;
      same = (((~same & mask) << 1) & before) | ((((mask & plus) + plus) | 0) ^ plus) | mask | minus;
      const rising = minus | ~(same | plus);
      const falling = plus & same;
      if (rising & last) distance++;
      else if (falling & last && --distance <= mostEdits) return true;
      plus = (falling << 1) | ~(same | (rising << 1));
      minus = (rising << 1) & same;
      before = mask;
    }
    return false;
  }
}
