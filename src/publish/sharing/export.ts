import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExportedThreat } from '../../contract/export.js';
import type { Audience } from '../../core/audience.js';
import { formatCursor, headOf } from '../../core/cursor.js';
import { USUAL_KINDS } from '../../core/kinds/names.js';
import type { ExportFormat } from '../../core/sharing.js';
import { isoTimeOrNull } from '../../core/time.js';
import { narrows } from '../../core/tlp.js';
import { nameOf } from '../../formats/markings/words.js';
import { csvRow } from '../../formats/writers/csv.js';
import { sourcesById } from '../../store/sources.js';
import { countActive, readState } from '../../store/state.js';
import type { Session, Store } from '../../store/store.js';
import { activeVersions, type Version } from '../../store/versions.js';
import type { NamedKinds } from '../threat-record.js';
import { recordFor, recordOfKind, threatRecord } from '../threat-record.js';
import { Outlook, type Particulars } from './outlook.js';
import { AMBER_STRICT, indicatorOf } from './stix.js';

export interface Export {
  /** The position in the change log at which the export was taken. */
  cursor: string;
  /** The export's text. Each piece is built only when it is read. */
  pieces: AsyncIterable<string>;
}

export interface ExportWanted {
  format: ExportFormat;
  kinds?: NamedKinds;
}

interface Writer {
  start(count: number, kinds: NamedKinds): string;
  record(threat: Version, outlook: Outlook, kinds: NamedKinds): string;
  /** The text that goes between two records. */
  separator: string;
  end(outlook: Outlook, count: number): string;
}

const RECORD_COLUMNS = 'id,timestamp,domain,type,confidence,first_seen,blocked_by,status';
const CONTEXT_COLUMNS = 'families,tags,references,valid_until,tlp';
const lineEnds = new WeakMap<Particulars, string>();

/** Returns the JSON that follows a record's own fields. It is cached, because thousands of threats often share it. */
function lineEndOf(particulars: Particulars): string {
  let text = lineEnds.get(particulars);
  if (!text) {
    const { context, validUntil, tlp } = particulars;
    const fields = {
      context,
      valid_until: isoTimeOrNull(validUntil) ?? undefined,
      tlp: narrows(tlp) ? nameOf(tlp) : undefined,
    };
    text = `,${JSON.stringify(fields satisfies Partial<ExportedThreat>).slice(1)}\n`;
    lineEnds.set(particulars, text);
  }
  return text;
}

const WRITERS: Record<ExportFormat, Writer> = {
  jsonl: {
    start: () => '',
    record(threat, outlook, kinds): string {
      if (kinds) return JSON.stringify(recordOfKind(threat)).slice(0, -1) + lineEndOf(outlook.particularsOf(threat));
      // Building the JSON by hand is twice as fast. No field of a domain's record can hold a character that JSON
      // escapes.
      const { id, timestamp, domain, type, confidence, first_seen, blocked_by } = threatRecord(threat);
      const start = `{"id":"${id}","timestamp":"${timestamp}","domain":"${domain}","type":"${type}"`;
      const rest = `"confidence":${confidence},"first_seen":"${first_seen}","blocked_by":${blocked_by}`;
      return `${start},${rest},"status":"active"${lineEndOf(outlook.particularsOf(threat))}`;
    },
    separator: '',
    end: () => '',
  },
  csv: {
    start: (_count, kinds) => `${RECORD_COLUMNS},${kinds ? 'kind,value,' : ''}${CONTEXT_COLUMNS}\r\n`,
    record(threat, outlook, kinds): string {
      const { context, validUntil, tlp } = outlook.particularsOf(threat);
      const lists = [context.families.join('|'), context.tags.join('|'), context.references.join(' ')];
      return csvRow([...Object.values(recordFor(kinds)(threat)), ...lists, isoTimeOrNull(validUntil), nameOf(tlp)]);
    },
    separator: '',
    end: () => '',
  },
  // A STIX bundle may leave out `objects`, but the list must not be empty if it is present.
  stix: {
    start: (count) => `{"type":"bundle","id":"bundle--${randomUUID()}"${count > 0 ? ',"objects":[\n' : ''}`,
    record: (threat, outlook) => JSON.stringify(indicatorOf(threat, outlook)),
    separator: ',\n',
    end: ({ audience }, count) =>
      count > 0 ? `${audience === 'internal' ? `,\n${JSON.stringify(AMBER_STRICT)}` : ''}\n]}\n` : '}\n',
  },
};

/** Calls `use` with an export of an audience's active threats. The export reads a snapshot, so writers can continue. */
export function withExport<Result>(
  store: Store,
  audience: Audience,
  { format, kinds }: ExportWanted,
  use: (taken: Export) => Promise<Result>,
): Promise<Result> {
  return store.snapshot(async (session) => {
    const state = await readState(session);
    const sources = await sourcesById(session);
    const count = countActive(state, kinds ?? USUAL_KINDS, audience);
    const pieces = piecesOf(session, new Outlook(state.serviceId, audience, sources), WRITERS[format], count, kinds);
    return use({ cursor: formatCursor(headOf(state)), pieces });
  });
}

async function* piecesOf(
  session: Session,
  outlook: Outlook,
  writer: Writer,
  count: number,
  kinds: NamedKinds,
): AsyncGenerator<string> {
  let separator = '';
  yield writer.start(count, kinds);
  for await (const threats of activeVersions(session, kinds ?? USUAL_KINDS, outlook.audience)) {
    let text = '';
    for (const threat of threats) {
      text += separator + writer.record(threat, outlook, kinds);
      separator = writer.separator;
    }
    yield text;
    await nextTurn();
  }
  yield writer.end(outlook, count);
}
