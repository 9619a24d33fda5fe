// Finds the places where a text spells a brand, exactly or nearly.

/** One place where a text spells a brand. */
export interface Spelling {
  start: number;
  end: number;
  /** The natural logarithm of how many times more often innocent names have this spelling than the exact one. The exact spelling's penalty is 0. */
  penalty: number;
  /** Whether any letter differs in a way that a reader would see. */
  hasTypo: boolean;
}

/** Each penalty is roughly the logarithm of how many spellings that kind of change allows. */
const PENALTIES = {
  lookAlike: 1,
  doubled: 1.5,
  separator: 1.5,
  similar: 2.5,
  dropped: 3,
  vowel: 3,
  swapped: 3,
  other: 4.5,
} as const;
/** What a reader may take for each letter. */
const LOOK_ALIKES: Record<string, string[] | undefined> = {
  ...{ a: ['4'], b: ['8'], d: ['cl'], e: ['3'], g: ['9', 'q'], i: ['l', '1'] },
  ...{ l: ['i', '1'], m: ['rn', 'nn'], o: ['0'], s: ['5'], w: ['vv'] },
};
const SIMILAR_PAIRS = new Set(
  ['aeiouy', 'ckq', 'szc', 'mn', 'vw', 'uv'].flatMap((group) =>
    [...group].flatMap((one) => [...group].map((other) => one + other)),
  ),
);
/** A changed first letter often makes another word, as in "finance" and "binance". */
const FIRST_LETTER_PENALTY = 3;

/** Every spelling of `brand` in a text whose penalty is no more than `budget`. `brand` has no hyphens. */
export function spellingsOf(brand: string, text: string, budget: number): Spelling[] {
  const found: Spelling[] = [];
  let start = 0;

  function walk(from: number, taken: number, penalty: number, hasTypo: boolean): void {
    if (penalty > budget) return;
    let at = from;
    let done = taken;
    for (; done < brand.length && text[at] === brand[done]; at++) done++;
    if (done === brand.length) found.push({ start, end: at, penalty, hasTypo });
    else if (penalty + PENALTIES.lookAlike <= budget) explainDifference(at, done, penalty, hasTypo);
  }

  function explainDifference(at: number, done: number, penalty: number, hasTypo: boolean): void {
    const seen = text.charAt(at);
    const wanted = brand.charAt(done);
    const extra = done === 0 ? FIRST_LETTER_PENALTY : 0;
    for (const disguise of LOOK_ALIKES[wanted] ?? [])
      if (text.startsWith(disguise, at)) walk(at + disguise.length, done + 1, penalty + PENALTIES.lookAlike, hasTypo);
    walk(at, done + 1, penalty + (wanted === brand[done - 1] ? PENALTIES.doubled : PENALTIES.dropped + extra), true);
    if (seen === '') return;
    if (done > 0) walk(at + 1, done, penalty + penaltyForAdding(seen, text.charAt(at - 1)), true);
    if (seen !== '-' && seen !== '.')
      walk(
        at + 1,
        done + 1,
        penalty + (SIMILAR_PAIRS.has(seen + wanted) ? PENALTIES.similar : PENALTIES.other + extra),
        true,
      );
    if (seen === brand[done + 1] && text[at + 1] === wanted) walk(at + 2, done + 2, penalty + PENALTIES.swapped, true);
  }

  for (; start + brand.length - 2 <= text.length; start++) if (mayStartAt(brand, text, start)) walk(start, 0, 0, false);
  return found;
}

/** A quick test of whether a spelling could start here, judging by the brand's first two letters. */
function mayStartAt(brand: string, text: string, start: number): boolean {
  const seen = text[start];
  if (seen === brand[0] || seen === brand[1] || text[start + 1] === brand[1]) return true;
  return LOOK_ALIKES[brand.charAt(0)]?.some((disguise) => disguise[0] === seen) ?? false;
}

function penaltyForAdding(character: string, before: string): number {
  if (character === '-' || character === '.') return PENALTIES.separator;
  return character === before ? PENALTIES.doubled : 'aeiou'.includes(character) ? PENALTIES.vowel : PENALTIES.other;
}
