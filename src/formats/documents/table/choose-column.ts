import { areBlockEnds } from '../../../core/range-notation.js';

// Decides which column of a table holds the threats. docs/importing.md tells the same rules in plain words.
import { fieldName, hostPlaces, type Layout, layoutFrom, NOT_SUBJECT } from '../headings.js';
import { isHostKind, isKind, isUsuallyFileName } from '../kinds.js';
import type { Column } from './column.js';

/** A column is a candidate only if at least this share of its rows holds a name or an address. */
const LEAST_HOSTS = 0.2;

export interface Choice {
  /** For each column, the standard heading (see roles.ts) that says how the column is read. */
  readAs: string[];
  /** The columns that could each be the threats, when nothing tells which one is. */
  rivals: Column[];
  /** The column that goes to review because nothing says what it holds. */
  unexplained?: Column;
}

export interface TableTraits {
  hasHeader: boolean;
  /** The table is a feed. Subscribing to a feed says that its only column of names holds threats. */
  isList: boolean;
}

export function chooseColumn(columns: readonly Column[], traits: TableTraits): Choice {
  const readAs = columns.map((column) => headingByContent(column, columns.length));
  const layout = layoutFrom([...readAs.entries()]);
  const choice: Choice = { readAs, rivals: [] };
  const at = (places: readonly number[]): Column[] => places.flatMap((place) => columns[place] ?? []);
  // With two columns of clickable links, one holds the references, so the `url` column can be taken for the threats.
  const hasReferences = columns.filter((column) => column.isLiveLinks).length > 1;
  const candidates = candidatesAmong(columns, layout);
  if (layout.subject.length > 0) {
    amongHeaded(choice, at(layout.subject), layout, hasReferences ? undefined : at(layout.address)[0]);
    for (const column of candidates) if (column.hasNames && column.isDefanged) readAs[column.place] = 'mentioned names';
  } else if (layout.reverseName.length === 0)
    amongUnexplained(choice, candidates, layout, { ...traits, hasReferences });
  if (choice.rivals.length > 0 || hostPlaces(layoutFrom([...readAs.entries()])).length > 0) return choice;
  // Only columns of files, apps or references are left. Read as a plain list, the table would list its first column.
  const unexplained = columns.find((column) => column.hasNames && column.hostShare >= LEAST_HOSTS);
  if (unexplained) readAs[unexplained.place] = 'mentioned names';
  return { ...choice, unexplained };
}

/**
 * Corrects a heading by the column's content. A column headed `Indicator` may really hold kinds (such as "domain") or
 * remarks, and a column of kinds may have any heading.
 */
function headingByContent(column: Column, width: number): string {
  const { heading } = column;
  if (width < 2 || column.hostShare > 0 || column.share(Boolean) === 0) return heading;
  const { subject, kind, accused, address } = layoutFrom([[0, heading]]);
  const leastKinds = kind.length > 0 ? 0 : subject.length > 0 ? 0.3 : 0.6;
  const isForNoKind = /mime|content|protocol|record|query/i.test(heading);
  if (!isForNoKind && column.cells.some(isHostKind) && column.share(isKind) >= leastKinds) return 'ioc type';
  // Hashes and paths are indicators too, and hosts may come in later rows.
  const isWords = column.share((cell) => /^\p{L}[\p{L}\d &_]*$/u.test(cell) && !/^[0-9a-f]{32,}$/i.test(cell)) === 1;
  if (subject.length > 0 && (isWords || (accused.length > 0 && !column.cells.some((cell) => cell.includes('.')))))
    return 'note';
  return address.length > 0 && column.share((cell) => /\p{L} \p{L}/u.test(cell)) > 0.5 ? 'note' : heading;
}

/** Chooses among columns with headings such as `domain` and `url`. If their hosts differ, the defanged column wins. */
function amongHeaded(choice: Choice, headed: Column[], layout: Layout<number>, address: Column | undefined): void {
  const [first, ...others] = headed.filter((column) => column.hasNames && !layout.accused.includes(column.place));
  if (!first) return;
  const different = [first, ...others.filter((column) => !column.repeats(first))];
  if (different.length === 1) {
    const isBesideAddress = address && address.place < first.place && others.length === 0 && headed.length === 1;
    if (isBesideAddress && first.isLiveLinks && !layout.mixed.includes(first.place))
      besideAddresses(choice, address, first);
  } else if (different.some((column) => column.isDefanged)) {
    for (const { place, isDefanged } of different) choice.readAs[place] = isDefanged ? 'bad domain' : 'mentioned names';
  } else choice.rivals = different;
}

/** Clickable links after a column of addresses may be threats on those addresses, or reports about the addresses. */
function besideAddresses(choice: Choice, address: Column, links: Column): void {
  if (address.isDefanged) choice.readAs[links.place] = 'reference';
  else choice.rivals = [address, links];
}

/**
 * Finds the columns that hold hosts but have no known heading. Columns of files, apps, comments and links to the feed's
 * own site are left out.
 */
function candidatesAmong(columns: readonly Column[], layout: Layout<number>): Column[] {
  // A comment starts with "# " and runs to the end of the row. A #tag has no space after its #.
  const comment =
    columns.find((column) => column.share((cell) => cell.startsWith('# ')) === 1)?.place ?? columns.length;
  const taken = new Set([...hostPlaces(layout), ...layout.rangeEnd, ...layout.mask]);
  const possible = columns.filter(
    ({ place, heading }) => place < comment && !taken.has(place) && !NOT_SUBJECT.test(fieldName(heading)),
  );
  // If a column states each row's kind, nearly all rows may be hashes, so a single host makes a candidate.
  const hasKinds = layout.statedKind.length > 0;
  const withHosts = possible.filter((column) => (hasKinds ? column.hostShare > 0 : column.hostShare >= LEAST_HOSTS));
  const named = withHosts.filter((column) => column.hasNames);
  const areFiles = (column: Column): boolean =>
    column.looksLikeFiles &&
    (named.length > 1 || column.hostShare < 1 || (withHosts.length > 1 && column.share(isUsuallyFileName) >= 0.8));
  const areOwnLinks = (column: Column): boolean =>
    column.cells.length > 1 &&
    column.isLiveLinks &&
    new Set(column.hosts).size === 1 &&
    withHosts.some((other) => other !== column && (column.place > 0 || other.isLiveLinks));
  return withHosts.filter(
    (column) => (hasKinds || !(areFiles(column) || column.looksLikePackages)) && !areOwnLinks(column),
  );
}

/**
 * Chooses a column when no heading says where the threats are. A single candidate is listed if the table has a column
 * of kinds, is a feed, or has no header. Otherwise its names go to review.
 */
function amongUnexplained(
  choice: Choice,
  candidates: Column[],
  layout: Layout<number>,
  traits: TableTraits & { hasReferences: boolean },
): void {
  const { readAs } = choice;
  const hasKinds = layout.statedKind.length > 0;
  const hasHeadedHosts = hostPlaces(layout).length > 0;
  const addresses = hasHeadedHosts ? [] : candidates.filter((column) => !column.hasNames);
  // Live links are references wherever the table has something else that could be the threat.
  const isReference = (column: Column): boolean =>
    column.isLiveLinks &&
    (hasHeadedHosts || candidates.some((other) => other.hasNames && !other.isLiveLinks && !column.repeats(other)));
  const [first, ...others] = candidates.filter((column) => column.hasNames && !isReference(column));
  const isExplained = hasKinds || traits.isList || !traits.hasHeader;
  const [address, second] = addresses;
  if (address && second && address.cells.every((cell, at) => areBlockEnds(cell, second.cells[at] ?? ''))) {
    [readAs[address.place], readAs[second.place]] = ['start ip', 'end ip'];
    return;
  }
  if (!first) {
    if (address && isExplained && !second) readAs[address.place] = hasKinds ? 'ioc' : 'ip';
    else choice.rivals = addresses;
    return;
  }
  const different = [first, ...others.filter((column) => !column.repeats(first))];
  if (hasHeadedHosts && !isExplained) for (const { place } of different) readAs[place] = 'mentioned names';
  else if (different.length > 1) choice.rivals = different;
  else if (!isExplained) {
    readAs[first.place] = 'mentioned names';
    choice.unexplained = first;
  } else {
    readAs[first.place] = hasKinds ? 'ioc' : 'domain';
    if (address && !traits.hasHeader) readAs[address.place] = 'ip';
    if (address && address.place < first.place && first.isLiveLinks && !hasKinds && !traits.hasReferences)
      besideAddresses(choice, address, first);
  }
}
