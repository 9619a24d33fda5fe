import type { ThreatType } from '../../../core/threat.js';
import { typeInRemark } from '../labels.js';
import { announcesIndicators, type Mark, markOf } from './marks.js';

interface Level {
  /** A heading's level. For a lead-in, which is a line that ends in a colon, it is `LEAD_IN` plus the indentation. */
  depth: number;
  mark: Mark | undefined;
  type: ThreatType | undefined;
  isAnnouncement: boolean;
  isBulleted: boolean;
  hasItems: boolean;
}

const HEADING = /^(#{1,6}|={1,6})\s+(.*)/;
/** Matches a block's title in AsciiDoc, or a line of only bold text in Markdown. */
const TITLE = /^\.(\p{L}.*)|^(?:\*\*|__)(.+)(?:\*\*|__):?$/u;
const PLAIN_HEADING = 7;
const LEAD_IN = 10;
const LONGEST_HEADING = 8;

export const BULLET: RegExp = /^(?:[-*•·–+]{1,3}|\d{1,7}[.)])\s+/;

/** Tracks which headings and lead-ins (lines that end in a colon, such as YAML keys) are above the current line. */
export class Outline {
  private levels: Level[] = [];
  private hasHeading: boolean = false;
  /** True once a heading has called its names threats. Names under other headings are then probably not threats. */
  hasThreatSection: boolean = false;

  /**
   * The marks of the headings in force, nearest first. A title covers everything, so only its `hosts` mark is passed on
   * to the sections under it.
   */
  get marks(): Mark[] {
    const marks = this.levels.flatMap(({ depth, mark }, at) => {
      // A title often names the malware, but the author's own links are under it too, so it counts only as `hosts`.
      if (depth === 1 && mark === 'threat') return ['hosts' as const];
      const isTitle = depth === 1 && at < this.levels.length - 1;
      return mark && (!isTitle || mark === 'hosts') ? [mark] : [];
    });
    return marks.reverse();
  }

  /** The type that the nearest heading names. A document's title is about its malware, and not about each name. */
  get type(): ThreatType | undefined {
    return this.levels.findLast(({ type }) => type)?.type;
  }

  /** Whether a heading in force says outright that indicators follow. */
  get isAnnounced(): boolean {
    return this.levels.some(({ isAnnouncement }) => isAnnouncement);
  }

  /** Reads a line that has no candidate. Returns whether the line is a heading or lead-in for what follows. */
  pass(raw: string, standsAlone: boolean): boolean {
    const text = raw.trim();
    const [, signs, title] = HEADING.exec(text) ?? [];
    if (signs) return this.open(signs.length, title ?? '', false);
    this.reach(raw);
    const isBulleted = BULLET.test(text);
    const words = text.match(/\p{L}{2,}/gu)?.length ?? 0;
    if (words === 0 && !/c2|c&c/i.test(text)) return false;
    const isShouted =
      !isBulleted && !/\p{Ll}{2}/u.test(text) && !/[\dA-F]{32}|[\\=]/.test(text) && markOf(text) !== undefined;
    if (isShouted || (!isBulleted && /^[^\p{Ll}]{4,}:$/u.test(text))) return this.open(PLAIN_HEADING, text, false);
    if (/:\**$/.test(text)) return this.open(LEAD_IN + indentOf(raw), text.split(/\.\s/).at(-1) ?? '', isBulleted);
    const isShort =
      !isBulleted &&
      standsAlone &&
      words <= LONGEST_HEADING &&
      /^[^\s.:=\\/]+(?: [^\s:=\\]+)*$/.test(text) &&
      !/[.,]$| (?:at|on|in|from|the|see)$|[\da-f]{32}/i.test(text);
    return (TITLE.test(text) || isShort) && this.open(PLAIN_HEADING, text, false);
  }

  /** Ends the lead-ins that this line is no longer under, judging by its indentation and bullet. */
  reach(raw: string): void {
    if (raw.trim() === '') return;
    const depth = LEAD_IN + indentOf(raw);
    const isBulleted = BULLET.test(raw.trim());
    const isInside = (level: Level): boolean =>
      depth > level.depth ||
      // Items may have the same indentation as their lead-in. A sibling key or bullet then ends the lead-in.
      (depth === level.depth && (isBulleted ? !level.isBulleted : !/^\s*[\w -]+:(?:\s|$)/.test(raw))) ||
      (isBulleted && !level.isBulleted && depth + 2 === level.depth);
    this.levels = this.levels.filter((level) => level.depth < LEAD_IN || isInside(level));
    for (const level of this.levels) level.hasItems = true;
  }

  /**
   * Handles a blank line, which ends a lead-in that has had items, unless the lead-in called them innocent or doubtful.
   */
  gap(): void {
    this.levels = this.levels.filter(
      ({ depth, hasItems, mark }) => depth < LEAD_IN || !hasItems || mark === 'innocent' || mark === 'doubtful',
    );
  }

  private open(depth: number, text: string, isBulleted: boolean): true {
    const isOuter = (level: Level): boolean => level.depth < depth;
    const own = markOf(text);
    // A title such as "Report" or "Analysis of a script" describes the document, not the names in it.
    const isAboutText = depth === 1 && !this.hasHeading && (own === 'reference' || own === 'file');
    this.hasThreatSection ||= own === 'threat' && depth > 1;
    const isTitle = depth === 1 && !this.hasHeading && text.split(' ').length > 3;
    const told = { type: isTitle ? undefined : typeInRemark(text), isAnnouncement: announcesIndicators(text) };
    this.hasHeading ||= depth < PLAIN_HEADING;
    this.levels = [
      ...this.levels.filter(isOuter),
      { depth, mark: isAboutText ? undefined : own, ...told, isBulleted, hasItems: false },
    ];
    return true;
  }
}

/** Returns the indentation of the text after any bullet, as YAML counts it. */
function indentOf(raw: string): number {
  const spaces = raw.length - raw.trimStart().length;
  return Math.min(100, spaces + (BULLET.test(raw.trimStart()) ? 2 : 0));
}
