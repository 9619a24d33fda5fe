import { unescape as percentDecode } from 'node:querystring';
import { refang } from './defang.js';
import { type LinkEncoding, type LinkWrapper, MAIL_FILTERS, REDIRECTORS } from './known/link-wrappers.js';
import { normalise } from './normalise.js';

const MOST_WRAPPERS = 8;
const LONGEST_LINK = 16_384;
/** The n-th of these letters stands for a run of n + 2 characters in Proofpoint's third format. */
const RUN_LENGTHS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

const DECODERS: Record<LinkEncoding, (text: string) => string> = {
  plain: (text) => text,
  percent: percentDecode,
  base64: (text) => Buffer.from(percentDecode(text), 'base64').toString(),
  'proofpoint-2': (text) => percentDecode(text.replaceAll('-', '%').replaceAll('_', '/')),
  // Asterisks take the place of some characters, which follow the link in base64.
  'proofpoint-3'(text: string): string {
    const [link = '', encoded = ''] = text.split('__;');
    const replaced = [...Buffer.from(encoded, 'base64url').toString()];
    return link.replace(/\*(?:\*(.))?/g, (_, run?: string) =>
      replaced.splice(0, run ? RUN_LENGTHS.indexOf(run) + 2 : 1).join(''),
    );
  },
  // Google writes a host's dots as dashes, and doubles the host's own dashes.
  translate: (text) =>
    text.replace(/^([\w-]+)\.translate\.goog/i, (_, host: string) =>
      host.replace(/--?/g, (dashes) => (dashes === '-' ? '.' : '-')),
    ),
};

/** The link that was inside one or more wrappers. */
export interface InnerLink {
  link: string;
  /** True if only mail filters wrapped the link. A redirector may lead to an innocent site that isn't the threat. */
  isCertain: boolean;
}

function linkInside(link: string, wrappers: readonly LinkWrapper[]): string | undefined {
  const fromHost = link.replace(/^[a-z]+:\/{1,2}/i, '');
  for (const wrapper of wrappers) {
    const encoded = wrapper.link.exec(fromHost)?.[1];
    const inner = encoded && DECODERS[wrapper.encoding](encoded);
    if (inner && normalise(inner).kind !== 'rejected') return inner;
  }
  return undefined;
}

/** Takes off the wrappers of known mail filters and redirectors. Returns undefined for a link with no wrapper. */
export function unwrapLink(text: string): InnerLink | undefined {
  if (!text.includes('/')) return undefined;
  const outer = refang(text.slice(0, LONGEST_LINK));
  let found: InnerLink | undefined;
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const wrapped = found?.link ?? outer;
    const filtered = linkInside(wrapped, MAIL_FILTERS);
    const link = filtered ?? linkInside(wrapped, REDIRECTORS);
    if (!link) break;
    found = { link, isCertain: filtered !== undefined && found?.isCertain !== false };
  }
  return found;
}

/** The link inside any known wrappers, or the text itself if it has no wrapper. */
export function innermostLink(text: string): string {
  return unwrapLink(text)?.link ?? text;
}
