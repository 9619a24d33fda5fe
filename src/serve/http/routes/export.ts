import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { ExportQuery } from '../../../contract/export.js';
import { readKinds } from '../../../contract/query.js';
import { type ExportFormat, STIX_TYPE } from '../../../core/sharing.js';
import { HOUR } from '../../../core/time.js';
import { Refusal } from '../refusal.js';
import type { Answer, Route } from '../route.js';
import { writeAll } from '../send-pieces.js';

/**
 * Each export holds a snapshot open, which stops the database's clean-up. So exports are limited in number and time.
 */
const MOST_AT_ONCE = 8;
const MOST_FOR_ONE_CALLER = 4;
const LONGEST_EXPORT: number = HOUR;

const FILES: Record<ExportFormat, { type: string; name: string }> = {
  jsonl: { type: 'application/x-ndjson; charset=utf-8', name: 'threats.jsonl' },
  csv: { type: 'text/csv; charset=utf-8', name: 'threats.csv' },
  stix: { type: STIX_TYPE, name: 'threats.stix.json' },
};

/** The exports that this process is sending, each with its caller's quota name, which identifies the caller. */
const underWay = new Map<ServerResponse, string | undefined>();

export const exportThreats: Route<typeof ExportQuery> = {
  method: 'GET',
  path: '/v1/export',
  access: 'paid',
  summary: 'Every active threat with its context, as of one moment',
  description:
    'Follow on from its `X-Reefbell-Cursor` with `/v1/changes` or the stream. Internal entries carry a TLP marking.',
  query: ExportQuery,
  response: 'application/x-ndjson',

  async handle({ views, query, request, response, credential, node }): Promise<Answer> {
    const wanted = { format: query.format, kinds: readKinds(query) };
    // A pipelined response with no socket yet would never learn that its caller has gone, so it reserves nothing until
    // then.
    if (!response.socket) await once(response, 'socket');
    const own = [...underWay.values()].filter((quota) => quota === credential?.quota);
    if (underWay.size >= MOST_AT_ONCE || own.length >= MOST_FOR_ONE_CALLER)
      throw new Refusal(429, 'Too many exports are under way; try again when one has ended', ['Retry-After', '10']);
    underWay.set(response, credential?.quota);
    const deadline = setTimeout(() => response.destroy(), LONGEST_EXPORT);
    const { type, name } = FILES[wanted.format];

    // The snapshot must stay open until the body is written, so the answer is given from inside the export's callback.
    return new Promise((answer, refuse) => {
      views
        .export(wanted, async ({ cursor, pieces }) => {
          const headers = ['X-Reefbell-Cursor', cursor, 'Content-Disposition', `attachment; filename="${name}"`];
          await new Promise((body) => answer({ type, headers, body }));
          await writeAll(request.method === 'HEAD' ? [] : pieces, response);
        })
        .catch((error: unknown) => {
          if (!response.headersSent) return refuse(error);
          node.log.warn({ request: request.id, err: error }, 'an export was cut off');
          response.destroy();
        })
        .finally(() => {
          clearTimeout(deadline);
          underWay.delete(response);
        });
    });
  },
};
