import type { ThreatType } from '../../core/threat.js';
import { couldBeFileName } from '../documents/kinds.js';
import { typeFromLabel } from '../documents/labels.js';
import { readPhrase } from '../documents/vocabulary.js';

interface Section {
  heading: RegExp;
  /**
   * Whether a value looks like what the heading announces. Only such values are skipped, in case the heading is
   * misread.
   */
  covers(value: string): boolean;
  skip: string;
}

/** Sections of a vendor's list whose entries look like hosts but are not threats. */
const SECTIONS: readonly Section[] = [
  {
    heading: /^(?:references?|further reading|see also|read more)$/i,
    covers: (value) => /^\w+:\/\//.test(value),
    skip: 'a reference',
  },
  {
    heading: /^(?:\w+ )?(?:file ?names?|files|attachments?)(?: and paths)?$/i,
    covers: couldBeFileName,
    skip: 'a file name',
  },
  {
    heading: /^(?:\w+ )?(?:packages|package names?|(?:app|bundle) ids?)$/i,
    covers: (value) => /^(?:com|org|net|[a-z]{2})\./.test(value),
    skip: 'a package name',
  },
];

/** Follows the headings of a list. A section ends at the next heading or comment, or at a gap after its entries. */
export class Sections {
  private current: Section | undefined;
  private hasEntries: boolean = false;
  /** The type that the section's heading names. */
  type: ThreatType | undefined;
  /** True if the section's heading says that the entries are innocent, as "Allowlist" does. */
  isCleared: boolean = false;

  /** Called with each line that has no entry. */
  pass(line: string): void {
    if (!/\p{L}/u.test(line) || /^```/.test(line)) {
      if (this.hasEntries) [this.current, this.type, this.isCleared] = [undefined, undefined, false];
    } else if (/^[#=]|^[^.]*$/.test(line) && !/[0-9a-f]{32}/i.test(line)) {
      const title = line.slice(0, 200).replace(/^[#=*\s]+|[#=*:\s]+$/g, '');
      this.current = SECTIONS.find(({ heading }) => heading.test(title));
      // A longer comment, or one such as "Title: ...", describes the whole file.
      const isHeading = /^[^\s:]+(?: [^\s:]+){0,2}$/.test(title);
      this.type = isHeading ? typeFromLabel(title) : undefined;
      this.isCleared = isHeading && !this.type && readPhrase(title).standing === 'cleared';
      this.hasEntries = false;
    }
  }

  /** Why an entry at this point is skipped, if it is. */
  skipOf(value: string): string | undefined {
    this.hasEntries = true;
    return this.current?.covers(value) ? this.current.skip : undefined;
  }
}
