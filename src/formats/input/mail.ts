import { buffer } from 'node:stream/consumers';
import { distinct } from '../../core/collections.js';
import { siteOf } from '../../core/domain.js';
import { Failure } from '../../core/failure.js';

const LARGEST_MAIL = 50 * 2 ** 20;
const DEEPEST_FORWARD = 5;
const HEADER = /^(?:From \S+ .*\r?\n)?((?:[!-9;-~]+:.*\r?\n(?:[ \t].*\r?\n)*){3,})/;

export interface Mail {
  /** Its subject, its body, and the mails and texts attached to it. */
  text: string;
  /** Those of its sender and recipients. */
  sites: string[];
}

export function isMail(start: string): boolean {
  const header = HEADER.exec(start)?.[1] ?? '';
  return /^from:.*@/im.test(header) && /^(?:mime-version|message-id|received|content-type):/im.test(header);
}

export async function readMail(bytes: AsyncIterable<Buffer>): Promise<Mail> {
  async function* bounded(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of bytes) {
      size += chunk.length;
      if (size > LARGEST_MAIL)
        throw new Failure('The mail is larger than 50 MB, which is the limit; save its text to a file.');
      yield chunk;
    }
  }
  return parse(await buffer(bounded()), 0);
}

async function parse(raw: Uint8Array | ArrayBuffer | string, depth: number): Promise<Mail> {
  const { default: PostalMime } = await import('postal-mime');
  const mail = await PostalMime.parse(raw, { rfc822Attachments: true }).catch((error: Error) => {
    throw new Failure(`The mail can't be read: ${error.message}.`);
  });
  // A link's text and its address often differ, and only the HTML has the address.
  const html = (mail.html ?? '')
    .replace(/<a\s[^>]{0,2000}?href=["']?(http[^"'\s>]+)[^>]{0,2000}>/gi, ' $1 ')
    .replaceAll('&amp;', '&');
  const links = (html.match(/(?<= )http\S+(?= )/g) ?? []).filter((link) => !mail.text?.includes(link));
  const body = mail.text
    ? [mail.text, '', ...distinct(links)]
    : [html.replace(/<(?:br|\/p|\/div|\/li|\/tr)[^<>]*>/gi, '\n').replace(/<[^<>]*>/g, ' ')];
  const parts = [`Subject - ${mail.subject ?? ''}.`, '', ...body];
  for (const { mimeType, content } of mail.attachments) {
    if (mimeType === 'message/rfc822' && depth < DEEPEST_FORWARD)
      parts.push('', (await parse(content, depth + 1)).text);
    else if (/^text\/(?:plain|csv)/.test(mimeType)) parts.push('', Buffer.from(content as ArrayBuffer).toString());
  }
  const people = [mail.from ?? [], mail.to ?? [], mail.cc ?? []].flat();
  const sites = people.flatMap(({ address }) =>
    address?.includes('@') ? [siteOf(address.replace(/.*@/, '').toLowerCase())] : [],
  );
  return { text: parts.join('\n'), sites: distinct(sites) };
}
