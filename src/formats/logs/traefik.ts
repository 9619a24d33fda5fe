import { textOf } from '../documents/json/values.js';
import type { LogFormat } from './events.js';
import { visitJudge } from './web.js';
import { lastForwarded, timeOf } from './web-lines.js';

/** Reads Traefik's JSON access log. Its default log is in the combined format, which web.ts reads. */
export const traefik: LogFormat = {
  name: 'Traefik',

  json(sink, site) {
    const judge = visitJudge(sink, site);
    return (record) =>
      typeof record.RequestPath === 'string' &&
      judge({
        // Behind a proxy that Traefik trusts, ClientHost is the whole X-Forwarded-For header.
        client: lastForwarded(textOf(record.ClientHost ?? record.ClientAddr)),
        virtualHost: textOf(record.RequestHost) || undefined,
        request: `${textOf(record.RequestMethod) || 'GET'} ${record.RequestPath} `,
        status: textOf(record.DownstreamStatus),
        referrer: textOf(record.request_Referer),
        agent: textOf(record['request_User-Agent']),
        time: () => timeOf(record.StartUTC ?? record.StartLocal ?? record.time, site),
      });
  },
};
