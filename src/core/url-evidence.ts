import { refang } from './defang.js';
import { siteOf } from './domain.js';
import { Guard } from './guard.js';
import { normalise } from './normalise.js';
import { innermostLink } from './unwrap.js';

/** Matches a sign-in page or the like. Such a page isn't a mere redirector, even if it has a URL in its query. */
const SIGN_IN = /log.?[io]n|sign.?in|verif|auth|account|passw|secure|update|confirm|webmail/i;
const MOST_NESTED = 3;

/** Describes a URL that carries another URL in its query. `host` says what that shows about the outer URL's host. */
export interface Carrier {
  /** The other URL's host, or its address. */
  carried: string;
  host: 'innocent' | 'doubtful';
}

/** Looks for another site's URL in a URL's query. Returns undefined if the outer host is itself the suspect. */
export function carrierIn(text: string, host: string, depth: number = 0): Carrier | undefined {
  if (!/^[^?]*\?.*(?:h(?:tt|xx)ps?(?::|%3a|\[)|=(?:\/\/|%2f%2f))/i.test(text)) return undefined;
  const [, page = '', query = ''] = /^(?:[a-z]+:\/\/)?[^/?]*([^?]*)\?([^#]*)/i.exec(refang(text)) ?? [];
  for (const [name, value] of new URLSearchParams(query)) {
    const url = innermostLink(value || name);
    const target = /^(?:https?:)?\/\//i.test(value || name) ? normalise(url) : undefined;
    if (!target || target.kind === 'rejected' || siteOf(target.subject) === siteOf(host)) continue;
    const carried = (depth < MOST_NESTED && carrierIn(url, target.subject, depth + 1)?.carried) || target.subject;
    if (!SIGN_IN.test(page)) return { carried, host: 'innocent' };
    // A phishing page sends its victims on to the real site, so a protected target leaves the outer host as the
    // suspect.
    return new Guard([]).check(carried) ? undefined : { carried, host: 'doubtful' };
  }
  return undefined;
}
