// Turns a document into text. It runs in the converter's process, and loads each library only when it is needed.
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { Failure, messageOf } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { documentKindOf } from './kind.js';
import type { Attachment } from './mail.js';
import type { Contents, DocumentKind } from './part.js';
import { LONGEST_TEXT } from './part.js';

const DEEPEST_FORWARD = 5;
const TEXT_FILE = /^text\/(?!calendar|css|javascript|rtf)|json|\.(?:txt|csv|tsv|json|md|ya?ml|ioc|xml)$/i;

export async function openDocument(kind: DocumentKind, bytes: Buffer, encoding?: string): Promise<Contents> {
  const contents: Contents = { parts: [], notes: [], ownSites: [] };
  await add(contents, kind, bytes, { encoding, depth: 0 });
  if (contents.parts.reduce((size, { text }) => size + text.length, 0) > LONGEST_TEXT)
    throw new Failure('It holds more than 200 MB of text, which is the limit.');
  return contents;
}

async function add(
  contents: Contents,
  kind: DocumentKind,
  bytes: Buffer,
  { name, encoding, depth }: { name?: string; encoding?: string; depth: number },
): Promise<void> {
  if (kind === 'html')
    contents.parts.push(...(await import('./html.js')).htmlParts(legacyHookDecode(bytes, encoding), name));
  else if (kind === 'pdf') contents.parts.push(...(await (await import('./pdf.js')).pdfParts(bytes, name)));
  else if (kind === 'xlsx') contents.parts.push(...(await (await import('./xlsx.js')).xlsxParts(bytes)));
  else {
    if (depth > DEEPEST_FORWARD)
      throw new Failure(`Mails are attached to each other more than ${DEEPEST_FORWARD} deep, which is the limit.`);
    const mail = await (await import('./mail.js')).parseMail(bytes);
    contents.parts.push(...mail.parts);
    // The sender of a mail that was forwarded as an attachment is the suspect.
    if (depth === 0) contents.ownSites = mail.ownSites;
    for (const attachment of mail.attachments) await addAttachment(contents, attachment, depth + 1);
  }
}

/** An attachment that can't be read is named in a note, and the rest of the mail is still read. */
async function addAttachment(contents: Contents, { name, mimeType, bytes }: Attachment, depth: number): Promise<void> {
  const stated = mimeType === 'message/rfc822' ? 'mail' : /html|svg/.test(mimeType) ? 'html' : undefined;
  const isWorkbook = /spreadsheetml/.test(mimeType) || /\.xls[xm]$/i.test(name);
  const kind = stated ?? (isWorkbook ? 'xlsx' : documentKindOf(bytes.toString('latin1', 0, 65_536), name));
  const unread = (cause: string): number =>
    contents.notes.push(`The attachment "${excerpt(name)}" was not read. ${cause}`);
  if (kind)
    await add(contents, kind, bytes, { name, depth }).catch((error: unknown) => unread(excerpt(messageOf(error), 200)));
  else if (TEXT_FILE.test(mimeType) || TEXT_FILE.test(name))
    contents.parts.push({ kind: 'file', name, text: legacyHookDecode(bytes) });
  else if (!mimeType.startsWith('image/')) unread(`Reefbell has no reader for ${excerpt(mimeType)}.`);
}
