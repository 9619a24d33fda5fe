import type { Entry } from '../../../core/entry.js';
import type { Format } from '../../format.js';
import { kindAsReason } from '../kinds.js';
import type { XmlElement } from './xml-format.js';
import { xmlFormat } from './xml-format.js';

/** The search terms whose value is a remote host. */
const HOST_TERM =
  /^(?:Network\/(?:DNS|URI)|DnsEntryItem\/(?:Host|RecordName|RecordData\/(?:Host|IPv[46]Address))|PortItem\/remoteIP|ProcessItem\/PortList\/PortItem\/remoteIP|UrlHistoryItem\/(?:URL|HostName)|FileDownloadHistoryItem\/SourceURL|RouteEntryItem\/Destination)$/i;

function entriesOf({ name, attributes, text }: XmlElement, parents: readonly XmlElement[]): Omit<Entry, 'line'>[] {
  const item = parents.at(-1);
  if (item?.name !== 'IndicatorItem') return [];
  if (name === 'Context') item.facts.term = attributes.search ?? '';
  if (name !== 'Content') return [];
  const value = text.trim();
  const { term = '' } = item.facts;
  const { condition = 'is', negate } = item.attributes;
  if (!HOST_TERM.test(term)) return [{ value, skip: kindAsReason(term) }];
  if (negate === 'true' || condition.includes('not')) return [{ value, skip: 'exception rule' }];
  if (condition === 'matches') return [{ value, skip: 'regular expression' }];
  // With AND, the host counts only together with something else, such as the process that contacted it.
  const needsMore = parents.some(({ attributes: { operator } }) => operator?.toUpperCase() === 'AND');
  return [{ value, doubt: needsMore ? `${value} (one of several conditions that must all hold)` : undefined }];
}

/** OpenIOC 1.0 and 1.1. */
export const openIoc: Format = xmlFormat({
  name: 'openioc',
  root: /<(?:\w+:)?(?:ioc|OpenIOC)\s[^>]*(?:mandiant\.com|openioc\.org)/,
  entriesOf,
});
