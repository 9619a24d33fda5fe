import { refang } from './defang.js';
import { siteOf } from './domain.js';
import { Guard } from './guard.js';
import { normalise } from './normalise.js';
import { innermostLink } from './unwrap.js';

/** A page of this kind has a purpose of its own, and the URL in its query is only where it leads afterwards. */
const SIGN_IN = /log.?[io]n|sign.?in|verif|auth|account|passw|secure|update|confirm|webmail/i;
const MOST_NESTED = 3;

/** What a URL that has another in its query says of its own host. */
export interface Carrier {
  /** The other URL's host, or its address. */
  carried: string;
  host: 'innocent' | 'doubtful';
}

/** Nothing for an ordinary URL, whose host is what it is about. */
export function carrierIn(text: string, host: string, depth: number = 0): Carrier | undefined {
  if (!/^[^?]*\?.*(?:h(?:tt|xx)ps?(?::|%3a|\[)|=(?:\/\/|%2f%2f))/i.test(text)) return undefined;
  const [, page = '', query = ''] = /^(?:[a-z]+:\/\/)?[^/?]*([^?]*)\?([^#]*)/i.exec(refang(text)) ?? [];
  for (const [name, value] of new URLSearchParams(query)) {
    const url = innermostLink(value || name);
    const target = /^(?:https?:)?\/\//i.test(value || name) ? normalise(url) : undefined;
    if (!target || target.kind === 'rejected' || siteOf(target.subject) === siteOf(host)) continue;
    const carried = (depth < MOST_NESTED && carrierIn(url, target.subject, depth + 1)?.carried) || target.subject;
    if (!SIGN_IN.test(page)) return { carried, host: 'innocent' };
    // A copied sign-in page sends its victims on to the real site.
    return new Guard([]).check(carried) ? undefined : { carried, host: 'doubtful' };
  }
  return undefined;
}
