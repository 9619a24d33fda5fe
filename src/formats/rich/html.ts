import type { AnyNode, Element } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { isDefanged, refang } from '../../core/defang.js';
import { Failure } from '../../core/failure.js';
import { normalise, spelledHost } from '../../core/normalise.js';
import { innermostLink } from '../../core/unwrap.js';
import type { Part } from './part.js';

const DEEPEST = 500;
const BLOCK =
  /^(?:p|div|ul|ol|dl|dt|dd|section|article|main|header|footer|aside|nav|blockquote|form|figure|caption|hr|tr|td|th|table)$/;
const ASIDE = /^(?:footer|nav|del|s|strike)$/;
/** Elements whose text a reader of the page doesn't see as part of it. */
const UNSEEN = /^(?:style|script|title|template|select|svg)$/;
/** For each element, the attribute with the URL that it opens, runs or submits a form to. Images are left out. */
const DESTINATIONS: Record<string, string> = {
  a: 'href',
  area: 'href',
  base: 'href',
  form: 'action',
  button: 'formaction',
  input: 'formaction',
  iframe: 'src',
  frame: 'src',
  embed: 'src',
  script: 'src',
  object: 'data',
};
const ABSOLUTE = /^(?:https?:|\/\/)/i;
const IN_CODE = /https?:\/\/[^\s"'`<>\\)]+/gi;

function linksOf(element: Element): string[] {
  const { name, attribs } = element;
  const refresh = name === 'meta' && /refresh/i.test(attribs['http-equiv'] ?? '') ? [attribs.content ?? ''] : [];
  const handlers = Object.keys(attribs).flatMap((key) => (key.startsWith('on') ? [attribs[key] ?? ''] : []));
  // A JSON script, such as JSON-LD, is skipped, because its links are to vocabularies and the publisher.
  const script = name === 'script' && !/json/i.test(attribs.type ?? '') ? [DomUtils.textContent(element)] : [];
  const inCode = [...refresh, ...handlers, ...script].flatMap(
    (code) => code.replaceAll('\\/', '/').match(IN_CODE) ?? [],
  );
  const destination = (attribs[DESTINATIONS[name] ?? ''] ?? '').replace(/[\t\r\n]/g, '').trim();
  return ABSOLUTE.test(destination) ? [destination, ...inCode] : inCode;
}

/** Writes a page as Markdown, in which the report reader finds its headings, lists and tables. */
class PageWriter {
  readonly links: Set<string> = new Set();
  /** Footers, menus and struck-out text. They are kept apart and refanged, so that their names only go to review. */
  readonly asides: string[] = [];

  write(nodes: readonly AnyNode[], depth: number = 0, keepsLines: boolean = false): string {
    if (depth > DEEPEST) throw new Failure(`The HTML is nested more than ${DEEPEST} deep, which is the limit.`);
    return nodes
      .map((node) => {
        if (node.type === 'text') return keepsLines ? node.data : node.data.replace(/\s+/g, ' ');
        return 'attribs' in node ? this.element(node, depth + 1, keepsLines) : '';
      })
      .join('');
  }

  private element(element: Element, depth: number, keepsLines: boolean): string {
    const { name, children } = element;
    const links = linksOf(element);
    for (const link of links) this.links.add(link);
    if (UNSEEN.test(name)) return '';
    if (name === 'br') return '\n';
    if (name === 'table' && isDataTable(element)) return this.table(element, depth);
    const text = this.write(children, depth, keepsLines || name === 'pre');
    if (ASIDE.test(name)) {
      this.asides.push(refang(text).replace(/^#+ /gm, ''));
      return ' ';
    }
    if (name === 'a' && links[0] && showsAnotherHost(text, links[0])) return ' ';
    if (/^h[1-6]$/.test(name)) return `\n\n${'#'.repeat(Number(name[1]))} ${oneLine(text)}\n\n`;
    if (name === 'li') return `\n- ${text.trim()}`;
    if (name === 'p' || name === 'pre') return `\n\n${text.trim()}\n\n`;
    return BLOCK.test(name) ? `\n${text.trim()}\n` : text;
  }

  private table(table: Element, depth: number): string {
    const rows = DomUtils.getElementsByTagName('tr', table).map((row) =>
      cellsIn(row).map((cell) => oneLine(this.write(cell.children, depth)).replaceAll('|', '\\|')),
    );
    const lines = rows.map((cells) => `| ${cells.join(' | ')} |`);
    return `\n\n${lines.toSpliced(1, 0, '|---|---|').join('\n')}\n\n`;
  }
}

/** A phishing mail shows the real site's address as the text of a link that leads elsewhere. */
function showsAnotherHost(text: string, link: string): boolean {
  const shown = normalise(text.trim());
  return shown.kind !== 'rejected' && !isDefanged(text) && shown.subject !== spelledHost(innermostLink(link));
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function cellsIn(row: Element): Element[] {
  return row.children.filter((node): node is Element => 'attribs' in node && /^t[dh]$/.test(node.name));
}

/** Mail is laid out with tables too, which hold other tables or have one cell in a row. */
function isDataTable(table: Element): boolean {
  const rows = DomUtils.getElementsByTagName('tr', table);
  const hasHeader = rows[0] !== undefined && (cellsIn(rows[0]).length > 1 || cellsIn(rows[0])[0]?.name === 'th');
  return rows.length > 1 && hasHeader && DomUtils.getElementsByTagName('table', table.children, true, 1).length === 0;
}

export function htmlParts(html: string, name?: string): Part[] {
  const writer = new PageWriter();
  const text = writer.write(parseDocument(html).children).replace(/\n\s*\n\s*\n/g, '\n\n');
  return [
    { kind: 'prose', name, text },
    { kind: 'links', name, text: [...writer.links].join('\n') },
    { kind: 'prose', name, text: writer.asides.join('\n\n') },
  ];
}
