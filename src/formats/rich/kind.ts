import type { DocumentKind } from './part.js';

const MAIL_HEADER = /^(?:From \S+ .*\r?\n)?((?:[!-9;-~]+:.*\r?\n(?:[ \t].*\r?\n)*){3,})/;
const MARKUP = /^\s*(?:<!--[\s\S]{0,4000}?-->\s*)?<(?:!doctype|\?xml|\?php|[a-z][a-z0-9]*(?:\s+[a-z-]+=|\s*\/?>))/i;
const PAGE = /^\s*<(?:!doctype html|html[\s>])/im;

export function isMarkup(start: string): boolean {
  return MARKUP.test(start) || PAGE.test(start.split('\n', 30).join('\n'));
}

/** The kind of a document that starts with this text. A workbook is a zip archive, and is told by its entries. */
export function documentKindOf(start: string, path: string = ''): DocumentKind | undefined {
  if (/^\s*%PDF-/.test(start)) return 'pdf';
  const header = MAIL_HEADER.exec(start)?.[1] ?? '';
  if (/^from:.*@/im.test(header) && /^(?:mime-version|message-id|received|content-type):/im.test(header)) return 'mail';
  if (PAGE.test(start.split('\n', 30).join('\n'))) return 'html';
  // Markdown may start with a tag too.
  const isFragment = MARKUP.test(start) && !/\.(?:md|adoc)$/i.test(path);
  return isFragment && /<(?:a|p|div|table|ul|ol|h[1-6]|br|pre|form|script|meta|body|span)[\s/>]/i.test(start)
    ? 'html'
    : undefined;
}
