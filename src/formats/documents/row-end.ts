import { type DayOrder, parseDate } from '../../core/dates.js';
import { type Notebook, note } from '../notes.js';
import type { Role } from './roles.js';

const NO_END = /^(?:true|yes|never|permanent|indefinite(?:ly)?|no(?: expiry)?|false|0|-1)$|^000[01]-|^1970-01-01/i;

/** Returns the end date of a row or record. `all` gives the row's filled cells for a role. */
export function rowEnd(
  all: (role: Role) => string[],
  line: number,
  notebook: Notebook,
  dayOrder: DayOrder | undefined,
): number | undefined {
  const end = all('validUntil').find((text) => !NO_END.test(text));
  if (end === undefined) {
    const [expiry] = all('expiry');
    const finding = `were taken for a registration's or certificate's. To end entries then, call the field "valid_until"`;
    if (expiry) note(notebook, 'Expiry dates', expiry, line, finding);
    return undefined;
  }
  const time = parseDate(end, dayOrder);
  if (time) return time;

  // A date such as 01/02/2024 has two readings. The later one is used, so the entry never ends too early.
  const later = Math.max(parseDate(end, 'day first') ?? 0, parseDate(end, 'month first') ?? 0);
  if (later) note(notebook, 'Ambiguous end dates', end, line, 'were given their later reading. Write 2024-01-31');
  else note(notebook, 'End dates', end, line, 'are unreadable, so those entries have no end. Write 2024-01-31');
  return later || undefined;
}
