export type DocumentKind = 'html' | 'mail' | 'pdf' | 'xlsx';

/** A piece of a document as plain text: a mail's body, an attachment, a sheet, or the links behind a page. */
export interface Part {
  /** `prose` is Markdown. `file` is a list or a table in any format. `links` has one link on each line. */
  kind: 'prose' | 'file' | 'links';
  /** The name of the sheet or the attachment. */
  name?: string;
  text: string;
}

/** What a document holds. */
export interface Contents {
  parts: Part[];
  notes: string[];
  /** For a mail, the sites of its sender and recipients. */
  ownSites: string[];
}

export const LARGEST_DOCUMENT: number = 50 * 2 ** 20;
/** The limit on the total text of all of a document's parts. */
export const LONGEST_TEXT: number = 200 * 2 ** 20;
export const DOCUMENT_NAMES: Record<DocumentKind, string> = {
  html: 'web page',
  mail: 'mail',
  pdf: 'PDF',
  xlsx: 'workbook',
};
