import { extractLinks, extractText, getDocumentProxy } from 'unpdf';
import { Failure } from '../../core/failure.js';
import type { Part } from './part.js';

/**
 * A narrow column breaks a name over two lines, and its second half alone could be an innocent site. These match a
 * line break that is inside a name: after a hyphen, a defanged dot or a scheme's start, or before a defanged dot.
 */
const BREAKS_IN_NAMES = [
  /(?<=\w-|\[\.?|:\/\/|:\/\/[\w-]+)\n(?=[\w[\].-]*(?:\.|\])[\w[\]])/g,
  /(?<=\w)\n(?=\[\.\]\w)|(?<=\w\[\.\])\n(?=\w)/g,
  /(?<=^(?=[a-z]*[\d-])(?![\da-f]{32,}$)[a-z][a-z\d-]{7,62})\n(?=[a-z\d-]+\[\.\])/gm,
];

/**
 * Drops headers and footers that repeat from page to page. They name the author's site, which would otherwise count
 * as an indicator. The first copy of each stays, since it may hold the TLP marking.
 */
function withoutFooters(pages: readonly string[]): string[] {
  const seen = new Set<string>();
  return pages.map((page) => {
    const lines = page.split('\n');
    const isNew = (line: string): boolean => seen.size < seen.add(line.replace(/(?<!\S)\d+(?!\S)/g, '')).size;
    return lines.filter((line, at) => (at > 1 && at < lines.length - 2) || isNew(line)).join('\n');
  });
}

export async function pdfParts(bytes: Uint8Array, name?: string): Promise<Part[]> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const pages = withoutFooters((await extractText(pdf)).text).join('\n\n');
  if (pages.trim() === '') throw new Failure('The PDF has no text. If it is a scan, run it through OCR first.');
  const text = BREAKS_IN_NAMES.reduce((joined, lineBreak) => joined.replace(lineBreak, ''), pages);
  return [
    { kind: 'prose', name, text },
    { kind: 'links', name, text: (await extractLinks(pdf)).links.join('\n') },
  ];
}
