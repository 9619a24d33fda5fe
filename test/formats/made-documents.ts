// Builds small mails, PDFs and workbooks for the readers' tests.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { tempDir } from '../support/temp.js';

export function mail(text, attachments = {}, header = '') {
  const parts = Object.entries(attachments).map(([name, content]) => {
    const type = name.endsWith('.eml') ? 'message/rfc822' : 'application/octet-stream';
    const body = Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\n');
    return `--b\nContent-Type: ${type}\nContent-Disposition: attachment; filename="${name}"\nContent-Transfer-Encoding: base64\n\n${body}\n`;
  });
  const start = `From: staff@own.example\nTo: cert@own.example\n${header}MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b`;
  return `${start}\n\n--b\nContent-Type: text/plain\n\n${text}\n${parts.join('')}--b--\n`;
}

/** One page with these lines, and perhaps a link over them. */
export function pdf(lines, link = undefined) {
  const stream = deflateSync(`BT /F 10 Tf 14 TL 20 780 Td ${lines.map((line) => `(${line}) Tj T*`).join(' ')} ET`);
  const links = link ? `/Annots [<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (${link}) >> >>]` : '';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> ${links} >>`,
    `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${stream.toString('latin1')}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`, 'latin1');
}

export function workbook(sheets, otherFiles = {}) {
  const names = Object.keys(sheets);
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const relations = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const cell = (text, row, at) => `<c r="${'ABCDEF'[at]}${row + 1}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const rows = (table) =>
    table.map((cells, row) => `<row r="${row + 1}">${cells.map((text, at) => cell(text, row, at)).join('')}</row>`);
  const files = {
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${relations}"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, at) => `<Relationship Id="r${at}" Type="${relations}/worksheet" Target="worksheets/s${at}.xml"/>`).join('')}</Relationships>`,
    ...Object.fromEntries(
      names.map((name, at) => [
        `xl/worksheets/s${at}.xml`,
        `<worksheet ${main}><sheetData>${rows(sheets[name]).join('')}</sheetData></worksheet>`,
      ]),
    ),
    ...otherFiles,
  };
  const dir = tempDir();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return execFileSync('zip', ['-qr1', '-', 'xl'], { cwd: dir, maxBuffer: 2 ** 26 });
}
