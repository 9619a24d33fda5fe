import { groupBy } from '../../core/collections.js';
import type { Entry } from '../../core/entry.js';
import { words } from '../../core/text.js';
import type { Format, Sample } from '../format.js';
import { linesOf } from '../input/lines.js';
import { isSinkhole } from './hosts.js';
import { contentOf } from './line-list.js';

const ZONE_LINE =
  /^\$(?:TTL|ORIGIN)\s|^(?:\S+\s+)?(?:\d\w*\s+)?(?:IN\s+)?(?:SOA\s+\S+\s+\S|CNAME\s+(?:\*?\.|rpz-\S+)\s*(?:;|$))/i;
const TTL_OR_CLASS = /^(?:\d[\dsmhdw]*|IN)$/i;
const REDIRECTS = new Set(['CNAME', 'A', 'AAAA']);

const BLOCK_PAGE = /block|sink|hole|wall|garden|warn|null|deny|denied|landing|quarantine|^localhost/;
const SAFE_SEARCH = /safe|strict/;
const FEWEST_TO_A_GARDEN = 3;

/** Finds the zone's walled garden: the one address or host to which most of its rules redirect. */
function gardenOf({ lines }: Sample): string | undefined {
  const targets = lines.flatMap((line) => /\s(?:CNAME|A|AAAA)\s+([^\s;]+)/i.exec(line)?.[1]?.toLowerCase() ?? []);
  const [target, uses = []] = [...groupBy(targets, String)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  const isShared = uses.length >= FEWEST_TO_A_GARDEN && uses.length * 2 > targets.length;
  return isShared && !SAFE_SEARCH.test(target ?? '') ? target : undefined;
}

/** Reads a zone file line by line. It keeps state, because an owner name depends on $ORIGIN and the previous record. */
class Zone {
  private origin: string = '';
  /** The zone's own name, from its SOA. Removing it from the end of an owner name leaves the blocked name. */
  private apex: string | undefined;
  private owner: string = '';
  private inSoa: boolean = false;

  /** `garden` is the target to which the zone redirects blocked names, if it has its own block page. */
  constructor(private readonly garden: string | undefined) {}

  read(raw: string, line: number): Entry | undefined {
    const value = raw.replace(/"[^"]*"|;.*/g, '').trim();
    const continues = this.inSoa;
    if (continues ? value.includes(')') : /\bSOA\b[^)]*\([^)]*$/i.test(value)) this.inSoa = !continues;
    if (continues || value === '' || value.startsWith('#')) return undefined;

    const fields = words(value.toLowerCase());
    if (fields[0] === '$origin') this.origin = this.absolute(fields[1] ?? '');
    if (value.startsWith('$')) return undefined;
    // An indented line has the previous record's owner, unless its first field is plainly a name.
    if (!/^\s/.test(raw) || /[.@]/.test(fields[0] ?? '')) this.owner = this.absolute(fields.shift() ?? '');

    const [type = '', target = ''] = fields.slice(fields.findIndex((field) => !TTL_OR_CLASS.test(field)));
    if (type === 'soa') this.apex ??= this.owner;
    if (REDIRECTS.has(type.toUpperCase()) && target) return this.rule(target, line, value);
    return /^(?:soa|ns|txt|mx)$/.test(type) ? undefined : { line, value, skip: 'not a name or address' };
  }

  private rule(target: string, line: number, value: string): Entry | undefined {
    const apex = this.apex ?? this.origin;
    if (this.owner === apex) return undefined;
    const name = apex && this.owner.endsWith(`.${apex}`) ? this.owner.slice(0, -apex.length - 1) : this.owner;
    // A name that points at itself is the old way to write an exception.
    if (/^rpz-(?:passthru|tcp-only)\.?$/.test(target) || target === `${name}.`)
      return { line, value, skip: 'exception rule' };
    const blocks =
      /^(?:\*?\.|rpz-drop\.?)$/.test(target) || isSinkhole(target) || BLOCK_PAGE.test(target) || target === this.garden;
    if (!blocks) return { line, value, skip: 'rewrite that blocks nothing' };
    const address = /^32\.(\d+)\.(\d+)\.(\d+)\.(\d+)\.rpz-ip$/.exec(name);
    if (address) return { line, value: address.slice(1).reverse().join('.') };
    return /\.rpz-[a-z-]+$/.test(name)
      ? { line, value, skip: 'rule about networks or name servers' }
      : { line, value: name };
  }

  private absolute(name: string): string {
    if (name === '@') return this.origin;
    return name.endsWith('.') ? name.slice(0, -1) : this.origin ? `${name}.${this.origin}` : name;
  }
}

export const rpz: Format = {
  name: 'rpz',
  unit: 'line',
  detect: (sample) =>
    contentOf(sample)
      .slice(0, 3)
      .some((line) => ZONE_LINE.test(line)),

  async *read(text: AsyncIterable<string>, sample: Sample): AsyncGenerator<Entry[]> {
    const zone = new Zone(gardenOf(sample));
    for await (const { first, texts } of linesOf(text))
      yield texts.flatMap((raw, index) => zone.read(raw, first + index) ?? []);
  },
};
