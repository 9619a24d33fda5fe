import { parseDate } from '../../../core/dates.js';
import type { Entry } from '../../../core/entry.js';
import type { Format } from '../../format.js';
import { kindAsReason } from '../kinds.js';
import { typeFromLabel } from '../labels.js';
import type { XmlElement } from './xml-format.js';
import { xmlFormat } from './xml-format.js';

const HOST_OBJECT = /(?:DomainName|URI|Address|Hostname|Link)ObjectType$/;
const VALUE = /^(?:Value|Address_Value|Hostname_Value)$/;
/** CybOX separates several values in one element with this text. */
const DELIMITER = '##comma##';

function entriesOf({ name, attributes, text }: XmlElement, parents: readonly XmlElement[]): Omit<Entry, 'line'>[] {
  const [parent, indicator] = [parents.at(-1), parents.findLast((element) => element.name === 'Indicator')];
  if (parent && parent === indicator && name === 'Type')
    indicator.facts.types = `${indicator.facts.types ?? ''} ${text}`;
  if (parent?.name === 'Valid_Time_Position' && name === 'End_Time' && indicator) indicator.facts.end = text.trim();
  const kind = parent?.attributes['xsi:type'] ?? '';
  if (!VALUE.test(name) || !HOST_OBJECT.test(kind)) return [];
  const category = parent?.attributes.category ?? 'ip';
  const { condition = 'Equals' } = attributes;
  const values = text.trim().split(DELIMITER);
  const isNegated = /not/i.test(condition) || parents.some((element) => element.attributes.negate === 'true');
  return (/Between/.test(condition) ? [values.join('-')] : values).map((value) => {
    if (!/^(?:ip|cidr)/.test(category)) return { value, skip: kindAsReason(category) };
    if (isNegated) return { value, skip: 'exception rule' };
    if (condition === 'FitsPattern') return { value, skip: 'regular expression' };
    const isAside = parents.some((element) =>
      /^(?:Related_Object|Sighting|Header|Victim_Targeting)$/.test(element.name),
    );
    return {
      value,
      type: typeFromLabel(indicator?.facts.types ?? ''),
      validUntil: parseDate(indicator?.facts.end ?? ''),
      doubt: indicator && !isAside ? undefined : `${value} (an observable, not an indicator)`,
    };
  });
}

/** STIX 1.x with CybOX objects. */
export const stix1: Format = xmlFormat({ name: 'stix1', root: /<(?:[\w-]+:)?STIX_Package\b/, entriesOf });
