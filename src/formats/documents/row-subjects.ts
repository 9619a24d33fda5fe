// Finds the names, addresses or ranges of one row, and what the row's own words say against listing them.
import { isDefanged } from '../../core/defang.js';
import { isWithin } from '../../core/domain.js';
import { isWrittenAsUrl } from '../../core/kinds/url.js';
import { spelledHost } from '../../core/normalise.js';
import { joinRanges } from '../../core/range-notation.js';
import { isPackageName, isUsuallyFileName, kindAsReason, meaningOfKind } from './kinds.js';
import { typeFromLabel } from './labels.js';
import { candidatesIn } from './report/candidates.js';
import { callsInnocent } from './report/marks.js';
import { type Cells, NO, YES } from './source-verdict.js';

/** Matches a spreadsheet's HYPERLINK formula, or a name that is followed by a remark in brackets. */
const AROUND_SUBJECT = /^=HYPERLINK\("([^"]*)".*|^(\S+) \(([^.]*)\)$/i;

export interface RowSubjects {
  /** The cells that the table calls threats, or else the row's addresses. */
  threats: string[];
  /** URLs from other columns that are on the first threat's host, which the row already reports. */
  links: string[];
  /**
   * The addresses of the row's name. This is empty if the row has no name, because its addresses are then the threats.
   */
  addresses: string[];
  /** Other names in the row, which go to review. */
  mentioned: string[];
  /** Why the row is skipped. */
  skip?: string;
  /** The row's words that send its threats to review. */
  doubt?: string;
}

/** With `isList`, the user has said that the file holds threats, so a column headed only `value` needs no kind. */
export function subjectsOfRow(all: Cells, isList: boolean = false): RowSubjects {
  const [mask] = all('mask').filter((text) => /^\/?\d+$|^255\./.test(text));
  const withMask = (text: string): string => (mask && !text.includes('/') ? `${text}/${mask.replace('/', '')}` : text);
  const addresses = all('address').flatMap((text) => joinRanges(text).split(/[\s,;|]+/));
  const named = all('subject').filter((text) => !YES.test(text) && !NO.test(text));
  const cells = named.filter((text, at) => at === 0 || (all('accused').includes(text) && text.includes('.')));
  const [start, end] = [all('rangeStart')[0], all('rangeEnd')[0]];
  const ranges = start && end ? [`${start}-${end}`] : all('range').slice(0, 1).map(withMask);
  const names = cells.map((text) => text.replace(AROUND_SUBJECT, '$1$2'));
  const threats = names.length > 0 ? names : addresses.length > 0 ? addresses.map(withMask) : ranges;
  const isOnThreat = (text: string): boolean =>
    isWrittenAsUrl(text) && spelledHost(text) === spelledHost(threats[0] ?? '');
  const links = named.filter((text) => !cells.includes(text) && isOnThreat(text));
  const hosts = all('mentions').length > 0 ? threats.map((text) => spelledHost(text) ?? '') : [];
  const mentioned = all('mentions')
    .flatMap((text) => candidatesIn(text).map(({ value }) => value))
    .filter((value) => !hosts.some((host) => isWithin(spelledHost(value) ?? '', host)));
  // Tags are keywords that anyone can add, so they are not read as remarks that call the name innocent.
  const labels = all('label').filter((text) => !all('tags').includes(text));
  const remarks = [...all('remark'), ...labels, AROUND_SUBJECT.exec(cells[0] ?? '')?.[3] ?? ''];
  return {
    threats,
    links,
    addresses: names.length > 0 ? addresses : [],
    mentioned,
    doubt: remarks.find(callsInnocent),
    ...byKind(all, threats[0] ?? '', isList),
  };
}

function byKind(all: Cells, value: string, isList: boolean): Pick<RowSubjects, 'skip' | 'doubt'> {
  let isHost = false;
  let doubt: string | undefined;
  for (const kind of all('kind')) {
    const meaning = meaningOfKind(kind);
    const isStated = meaning === 'unknown' && all('statedKind').includes(kind);
    if (meaning === 'other' || isStated) return { skip: kindAsReason(kind) };
    if (meaning === 'doubtful' || (meaning === 'unknown' && all('anyValue').includes(value))) doubt = kind;
    isHost ||= meaning === 'host';
  }
  const isUnexplained = !isHost && !isList && all('anyValue').includes(value) && !all('label').some(typeFromLabel);
  if (isUnexplained) doubt ??= 'nothing says what kind of value it is';
  // A column of indicators may hold files and apps too, and `.zip` and `.app` are also top-level domains.
  const mayBeOther = !isHost && (isPackageName(value) || isUsuallyFileName(value)) && all('mixed').includes(value);
  if (mayBeOther && !isDefanged(value)) doubt ??= 'it may be the name of a file or an app';
  return doubt ? { doubt } : {};
}
