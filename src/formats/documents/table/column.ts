import { isDefanged } from '../../../core/defang.js';
import { isWithin } from '../../../core/domain.js';
import { normalise } from '../../../core/normalise.js';
import { excerpt } from '../../../core/text.js';
import { couldBeFileName, isPackageName } from '../kinds.js';

/** What the first rows of a table show about one of its columns. */
export class Column {
  /** The column's cell in each row, including blank cells. */
  readonly cells: string[];
  /** Each row's host name, if its cell is a name or a URL. */
  readonly names: (string | undefined)[];
  /** Each row's name, address or range. */
  readonly hosts: (string | undefined)[];

  constructor(
    readonly place: number,
    readonly heading: string,
    rows: readonly string[][],
  ) {
    this.cells = rows.map((row) => row[place] ?? '');
    const found = this.cells.map((cell) => normalise(cell.replace(/^[`'*]+|[`'*]+$|[,;]? .*/g, '')));
    this.names = found.map((result) => (result.kind === 'domain' ? result.subject : undefined));
    this.hosts = found.map((result, at) =>
      result.kind !== 'rejected' ? result.subject : result.reason === 'address range' ? this.cells[at] : undefined,
    );
  }

  /** The share of the column's filled cells for which `fits` is true. */
  share(fits: (cell: string) => unknown): number {
    const filled = this.cells.filter(Boolean);
    return filled.filter(fits).length / (filled.length || 1);
  }

  /** The share of all rows in which the column has a name, an address or a range. */
  get hostShare(): number {
    return this.hosts.filter(Boolean).length / (this.hosts.length || 1);
  }

  get hasNames(): boolean {
    return this.names.some(Boolean);
  }

  get isDefanged(): boolean {
    return this.share(isDefanged) >= 0.5;
  }

  /** Whether the column holds only links that aren't defanged, as a column of references does. */
  get isLiveLinks(): boolean {
    return this.share((cell) => /^https?:\/\//i.test(cell) && !isDefanged(cell)) === 1;
  }

  get looksLikeFiles(): boolean {
    return this.share(couldBeFileName) >= 0.8;
  }

  get looksLikePackages(): boolean {
    return this.share(isPackageName) >= 0.5;
  }

  /** Whether this column and another name the same site in every row, as `url` and `domain` often do. */
  repeats(other: Column): boolean {
    return this.names.every((name, at) => {
      const beside = other.names[at];
      return !name || !beside || isWithin(name, beside) || isWithin(beside, name);
    });
  }

  /** Describes the column for a message, as in `column 2, "Seen as" (such as bad.test)`. */
  describe(): string {
    const example = excerpt(this.cells[this.hosts.findIndex(Boolean)] ?? '', 60);
    return `column ${this.place + 1}${this.heading && `, "${excerpt(this.heading, 40)}"`} (such as ${example})`;
  }
}
