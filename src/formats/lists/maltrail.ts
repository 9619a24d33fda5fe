import type { Context } from '../../core/context.js';
import { contextFrom, few } from '../context.js';
import type { Format, Sample } from '../format.js';
import { type Commentary, readLines, type Said } from './line-list.js';
import { readPlainLine } from './plain.js';

/** A trail file gives its family's aliases at the top, and the references above each group of trails. */
class TrailComments implements Commentary {
  private aliases: string[] = [];
  private banners: number = 0;
  private references: string[] = [];
  private hasTrails: boolean = false;
  private afterGap: boolean = false;

  constructor(private family: string[]) {}

  pass(comment: string): void {
    const [, field = '', text = ''] = /^#\s*(aliases|reference):\s*(.*)/i.exec(comment) ?? [];
    // After a blank line, any comment starts a new group of trails, even if it gives no reference.
    if (comment !== '' && this.hasTrails && (field || this.afterGap)) {
      this.references = [];
      this.hasTrails = false;
    }
    this.afterGap = comment === '';
    // In concatenated files, a second banner starts the next file, so the first file's family no longer applies.
    if (BANNER.test(comment)) {
      this.aliases = [];
      if (++this.banners > 1) this.family = [];
    } else if (/^a/i.test(field)) this.aliases = few(text.split(/\s*,\s*/), 'families');
    else if (field) this.references = few([...this.references, text.split(/\s/, 1)[0] ?? ''], 'references');
  }

  contextOf(value: string): Context | undefined {
    this.hasTrails = true;
    this.afterGap = false;
    return contextFrom({ families: [...this.family, ...this.aliases], references: this.references }, [value]);
  }
}

const BANNER = /^#.*maltrail\sdevelopers/i;

const FILE_NAME =
  /(?:^|[/\\])(malware[/\\])?(?:maltrail[-_])?(?:android_|apt_|elf_|osx_|ios_|ek_)?(\w{4,})\.txt(?:\.gz)?$/;

/**
 * Takes the family from the file's name. A file may have been renamed, so the name counts only if the file is in
 * Maltrail's `malware` folder, or if a reference in the file has the same name.
 */
function familyOf({ path = '', text }: Sample): string[] {
  const [, folder, name] = FILE_NAME.exec(path) ?? [];
  if (!name || /generic|^(?:malware|maltrail|trails?|domains?|list|file|feed|iocs|index|test)$/.test(name)) return [];
  const isCited = new RegExp(`^# Reference: .*[^a-z\\d]${name}[^a-z\\d]`, 'im').test(text);
  return folder || (isCited && /^# Aliases:/m.test(text)) ? [name] : [];
}

function readTrail(line: string): Said {
  return /^[^/#]*[\\^$[({]/.test(line) ? { skip: 'regular expression' } : readPlainLine(line);
}

/** Maltrail's trails are names, addresses and URLs, with paths and regular expressions between them. */
export const maltrail: Format = {
  name: 'maltrail',
  unit: 'line',
  detect: (sample) => BANNER.test(sample.lines[0] ?? ''),
  read: (text, sample) => readLines(text, readTrail, new TrailComments(familyOf(sample))),
};
