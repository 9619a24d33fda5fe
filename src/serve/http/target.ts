import { parse } from 'node:querystring';
import type { RawQuery } from '../../contract/query.js';

/** HTTP lets a request name the whole URL, as some proxies do. */
const ORIGIN = /^https?:\/\/[^/?#]*/i;

/** The path and the query of a request's URL. */
export interface Target {
  /** The path is still percent-encoded. */
  path: string;
  query: RawQuery | undefined;
  /** The path has a bad percent-encoding. */
  isMalformed: boolean;
}

export function targetOf(url: string): Target {
  const local = url.startsWith('/') ? url : url.replace(ORIGIN, '').replace(/^(?=\?|$)/, '/');
  const mark = local.indexOf('?');
  const path = mark < 0 ? local : local.slice(0, mark);
  // By default Node drops all parameters after the first 1,000. The limit on header size bounds their number already.
  const query = mark < 0 ? undefined : parse(local.slice(mark + 1), '&', '=', { maxKeys: 0 });
  try {
    if (path.includes('%')) decodeURIComponent(path);
    return { path, query, isMalformed: false };
  } catch {
    return { path, query, isMalformed: true };
  }
}
