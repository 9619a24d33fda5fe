import type { Protection } from '../core/guard.js';
import { DAY } from '../core/time.js';
import type { CatalogueFeed } from './catalogue.js';

export const GITHUB = 'https://github.com';
export const RAW = 'https://raw.githubusercontent.com';
export const CC_BY = 'CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)';

/** One of the MISP project's lists of innocent names or addresses. */
export function warningList(
  name: string,
  title: string,
  protects: Protection,
  more: Partial<CatalogueFeed> = {},
): CatalogueFeed {
  return {
    name: name.replace('_', '-'),
    title,
    url: `${RAW}/MISP/misp-warninglists/main/lists/${name}/list.json`,
    homepage: `${GITHUB}/MISP/misp-warninglists`,
    interval: DAY,
    use: 'recommended',
    terms: 'CC0',
    credit: 'The MISP project',
    protects,
    ...more,
  };
}
