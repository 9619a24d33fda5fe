import type { DocumentKind } from './part.js';

const MAIL_HEADER = /^(?:From \S+ .*\r?\n)?((?:[!-9;-~]+:.*\r?\n(?:[ \t].*\r?\n)*){3,})/;
const MARKUP = /^\s*(?:<!--[\s\S]{0,4000}?-->\s*)?<(?:!doctype|\?xml|\?php|[a-z][a-z0-9]*(?:\s+[a-z-]+=|\s*\/?>))/i;
const PAGE = /^\s*<(?:!doctype html|html[\s>])/im;

/** Whether a file starts with a tag. A Markdown or AsciiDoc file may do so too, and doesn't count. */
export function isMarkup(start: string, path: string = ''): boolean {
  return MARKUP.test(start) && !/\.(?:md|adoc)$/i.test(path);
}

/** Detects a document's kind from its start. Workbooks are zip archives, and `isWorkbook` detects them separately. */
export function documentKindOf(start: string, path: string = ''): DocumentKind | undefined {
  if (/^\s*%PDF-/.test(start)) return 'pdf';
  const header = MAIL_HEADER.exec(start)?.[1] ?? '';
  if (/^from:.*@/im.test(header) && /^(?:mime-version|message-id|received|content-type):/im.test(header)) return 'mail';
  if (PAGE.test(start.split('\n', 30).join('\n'))) return 'html';
  return isMarkup(start, path) && /<(?:a|p|div|table|ul|ol|h[1-6]|br|pre|form|script|meta|body|span)[\s/>]/i.test(start)
    ? 'html'
    : undefined;
}
