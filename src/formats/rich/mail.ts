import PostalMime from 'postal-mime';
import { siteOf } from '../../core/domain.js';
import { htmlParts } from './html.js';
import type { Contents, Part } from './part.js';

export interface Attachment {
  name: string;
  mimeType: string;
  bytes: Buffer;
}

export interface Mail extends Pick<Contents, 'parts' | 'ownSites'> {
  attachments: Attachment[];
}

export async function parseMail(bytes: Buffer): Promise<Mail> {
  const mail = await PostalMime.parse(bytes, { rfc822Attachments: true });
  const markings = mail.headers.filter(({ key }) => /^x-.*tlp/.test(key)).map(({ value }) => `TLP: ${value}`);
  const heading = [`Subject - ${mail.subject ?? ''}.`, ...markings].join('\n');
  // A mail's text and HTML should say the same, but in a phishing mail they may differ, so both are read.
  const bodies: Part[] = [{ kind: 'prose', text: `${heading}\n\n${mail.text ?? ''}` }, ...htmlParts(mail.html ?? '')];
  const people = [mail.from ?? [], mail.to ?? [], mail.cc ?? []].flat();
  return {
    parts: bodies,
    ownSites: people.flatMap(({ address }) =>
      address?.includes('@') ? [siteOf(address.replace(/.*@/, '').toLowerCase())] : [],
    ),
    attachments: mail.attachments.map(({ filename, mimeType, content }) => ({
      name: filename ?? 'with no name',
      mimeType,
      bytes: Buffer.from(content as ArrayBuffer),
    })),
  };
}
