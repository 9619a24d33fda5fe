import type { NameParts } from '../../core/spelling/name-parts.js';
import { oddnessOf, suffixChance } from '../../core/spelling/ordinary.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { Burst, Pace } from './burst.js';

/** The likeness, in nats, that a name needs if it comes straight after a long burst and the failures then stop. */
const LIKELY = 4.5;
/** A burst of fewer than `LONG_BURST` failures needs up to `SHORT_BURST_DOUBT` more likeness. */
const LONG_BURST = 12;
const SHORT_BURST_DOUBT = 1.5;
/** A few odd failures with longer pauses than this between them are put down to chance. */
const SCATTERED: number = 20 * SECOND;
/** With this much likeness to spare, a random-looking name is reported at once, even if the failures go on. */
const BEYOND_DOUBT = 6;
/** A generator's next lookup comes within this many of its usual pauses. */
const PAUSES = 3;
/** Nobody types name after name with pauses as short as this. */
const MACHINE_PAUSE: number = 4 * SECOND;
/** From this many similar names that all fail, the lookups can't be a person's typos, however slowly they came. */
const TIRELESS = 24;
/** A run of failures needs this many names to be suspicious if their spelling has nothing in common. */
const SHORTEST_RUN = 10;
/**
 * The likeness that a name at the end of such a run needs. `RUN_LIKELY` makes it weak evidence. Listing it takes
 * `ROAMING_CERTAIN` if the run roams over rare suffixes, and `RUN_CERTAIN` otherwise.
 */
const RUN_LIKELY = 2.5;
const ROAMING_CERTAIN = 3.5;
const RUN_CERTAIN = 5;
/** The least mean length of labels that are joined from two words, and of labels joined from more than two. */
const TWO_WORDS = 12;
const MANY_WORDS = 16;
/** A suffix is rare if less than this share of ordinary names have it. */
const RARE = 0.005;

export interface Success extends NameParts {
  time: number;
}

/** Why a resolved name seems to be a generator's. */
export interface Suspicion {
  /**
   * `make` means that the name is spelled like the failures. `run` means only that it ends a run of similar failures.
   */
  ground: 'make' | 'run';
  /** By how many nats the name's likeness exceeds the threshold. */
  margin: number;
  /** If false, the name is reported only as weak evidence, which can't list it. */
  isCertain: boolean;
  /** How long no further failures may come before the name is reported. */
  wait: number;
  /** If true, any failure during the wait clears the name. Otherwise only a failure that resembles the burst does. */
  needsSilence: boolean;
  failures: number;
}

export function judge(name: Success, burst: Burst, successes: readonly Success[]): Suspicion | undefined {
  if (burst.makes.length === 0 && burst.run < SHORTEST_RUN) return undefined;
  if (!burst.isAskedLike(name)) return undefined;
  const suspicion = byMake(name, burst, successes) ?? byRun(name, burst, successes);
  if (!suspicion || burst.has(name) || burst.hasTypoOf(name.label)) return undefined;
  return oddnessOf(name.label) <= 0 && burst.hasThemeOf(name.label) ? undefined : suspicion;
}

/**
 * Whether more than `most` of the client's resolved names resemble the burst. It stops early, as each test is costly.
 */
export function hasSuccessesAlike(burst: Burst, successes: readonly Success[], most: number): boolean {
  let alike = 0;
  return successes.some(
    (success) => burst.isAskedLike(success) && likenessByMake(success, burst) >= LIKELY && ++alike > most,
  );
}

function byMake(name: Success, burst: Burst, successes: readonly Success[]): Suspicion | undefined {
  const { kindred } = burst;
  const likeness = likenessByMake(name, burst);
  if (likeness < LIKELY) return undefined;
  const pace = burst.kindredPace;
  const isOdd = oddnessOf(name.label) > 0;
  const shortness = Math.max(0, 1 - kindred / LONG_BURST);
  const doubt = SHORT_BURST_DOUBT * (isOdd ? shortness : Math.ceil(shortness));
  const margin = likeness - LIKELY - doubt - latenessOf(name, pace);
  const isScattered = kindred < LONG_BURST && pace.pause > SCATTERED;
  const couldBeTyped = !isOdd && pace.pause > MACHINE_PAUSE && kindred < TIRELESS;
  if (margin < 0 || isScattered || couldBeTyped) return undefined;
  // A generator fails on nearly all its names. A crawler, or a whole network, also resolves many similar ones.
  if (hasSuccessesAlike(burst, successes, kindred / 25)) return undefined;
  const wait = isOdd && kindred >= LONG_BURST && margin >= BEYOND_DOUBT ? 0 : Math.min(PAUSES * pace.pause, MINUTE);
  return {
    ground: 'make',
    margin,
    isCertain: true,
    wait,
    needsSilence: !isOdd && kindred < TIRELESS,
    failures: kindred,
  };
}

/**
 * Judges a name from a generator with a large dictionary. Its words seldom repeat, so spelling shows little, and the
 * judgement rests on the pace of the failures and on their suffixes, lengths and shapes.
 */
function byRun(name: Success, burst: Burst, successes: readonly Success[]): Suspicion | undefined {
  const { run, runStart } = burst;
  if (run < SHORTEST_RUN || burst.outline.meanLength < TWO_WORDS || !isWords(name)) return undefined;
  const { last, pause } = burst.runPace;
  if (pause > MACHINE_PAUSE || name.time - last > 2 * pause) return undefined;
  const { latest } = burst;
  if (latest.filter(isWords).length < 0.75 * latest.length) return undefined;

  // A generator may roam over many rare suffixes, which a list of real sites never does.
  const rareSuffixes = new Set(latest.map(({ suffix }) => suffix).filter((suffix) => suffixChance(suffix) < RARE));
  const roams = rareSuffixes.size >= latest.length / 2;
  // People who guess at a name also try two words under a common suffix.
  if (!roams && burst.outline.meanLength < MANY_WORDS) return undefined;
  const likenessOf = (parts: NameParts): number => (roams ? likenessIfRoaming : likenessByWords)(parts, burst);
  const likeness = likenessOf(name);
  if (likeness < RUN_LIKELY) return undefined;
  const isCertain = roams ? likeness >= ROAMING_CERTAIN : run >= TIRELESS && likeness >= RUN_CERTAIN;

  // The device's user may be browsing during the run, but a crawler resolves more names, and more similar ones.
  const meanwhile = successes.filter(({ time, isBare }) => time >= runStart && isBare === name.isBare);
  const alike = meanwhile.filter((success) => isWords(success) && likenessOf(success) >= RUN_LIKELY);
  const judged = Math.min(run, 60);
  if (meanwhile.length > judged / 4 || alike.length > judged / 40) return undefined;
  return {
    ground: 'run',
    margin: likeness - RUN_LIKELY,
    isCertain,
    wait: PAUSES * pause,
    needsSilence: true,
    failures: run,
  };
}

function isWords({ label }: NameParts): boolean {
  return !/\d/.test(label) && oddnessOf(label) < 0;
}

function latenessOf({ time }: Success, { last, pause }: Pace): number {
  return Math.min(8, 6 * Math.log(Math.max(1, (time - last) / pause / PAUSES)));
}

/** A name must match in spelling as well as suffix, because the dead sites of one country share a suffix too. */
function likenessByMake(name: NameParts, burst: Burst): number {
  // Generators keep to a few lengths.
  if (burst.makes.length === 0 || burst.outline.lengthLikeness(name.label.length) < -1.5) return 0;
  const likeness = burst.likeness(name);
  const fitting = burst.makes.filter((make) => likeness[make] >= (make === 'pieces' ? 4 : 1));
  return Math.max(0, ...fitting.map((make) => likeness.outline + likeness[make]));
}

/** Ordinary names under a rare suffix are seldom long strings of words, so the combination earns one extra nat. */
function likenessIfRoaming({ label, suffix }: NameParts, { outline }: Burst): number {
  if (suffixChance(suffix) >= 2 * RARE || label.length < TWO_WORDS - 2) return 0;
  const length = Math.max(0, outline.lengthLikeness(label.length));
  return 1 + outline.suffixLikeness(suffix) + length + outline.shapeLikeness(label);
}

/** Suffix and shape are capped, because one country's dead sites share a suffix, and people's guesses a hyphen. */
function likenessByWords(name: NameParts, burst: Burst): number {
  const { label, suffix } = name;
  const { outline } = burst;
  return (
    Math.min(1, outline.suffixLikeness(suffix)) +
    Math.min(0.5, outline.shapeLikeness(label)) +
    Math.min(3, outline.lengthLikeness(label.length)) +
    Math.max(-1, burst.likeness(name).pieces / 2)
  );
}
