import type { FileHandle } from 'node:fs/promises';
import { canonicalRange } from '../core/address.js';
import { suffixOf } from '../core/domain.js';
import { Failure, messageOf } from '../core/failure.js';
import type { GuardRule, Protection } from '../core/guard.js';
import { spelledHost } from '../core/normalise.js';
import { decode } from './input/decode.js';
import { unpack } from './input/unpack.js';
import { readList } from './read.js';

export interface ProtectionList {
  rules: GuardRule[];
  skipped: number;
}

/** Every process keeps the guard in memory. */
const MOST_RULES = 2_000_000;
const LARGEST_JSON = 100 * 2 ** 20;
const PLATFORM_TITLE = /dynamic.?dns|dyndns|free.?host|platform/i;
/** A wider range would hide whole countries' addresses behind `shared`. */
const WIDEST_RANGE = 8;

/** Reads a MISP warning list, or any list that `import` reads, as rules for the guard. */
export async function readProtection(file: FileHandle, name: string, as?: Protection): Promise<ProtectionList> {
  const { title, values } = (await readWarningList(file)) ?? { title: name, values: await readValues(file) };
  const nameKind = as ?? (PLATFORM_TITLE.test(title) ? 'platform' : 'site');
  const rules = new Map<string, GuardRule>();
  let skipped = 0;
  for (const text of values) {
    const rule = ruleFrom(text.trim(), nameKind);
    if (rule && (!as || rule.kind === as)) rules.set(rule.value, rule);
    else skipped++;
  }
  if (rules.size === 0 || skipped > 9 * rules.size) {
    const wanted = as === 'address' ? 'addresses or ranges' : as ? 'names' : 'names or addresses';
    throw new Failure(`This is not a list of ${wanted}: ${rules.size} of its ${values.length} entries are.`);
  }
  return { rules: [...rules.values()], skipped };
}

function ruleFrom(text: string, nameKind: Protection): GuardRule | undefined {
  const host = spelledHost(text);
  const range = canonicalRange(text) ?? canonicalRange(host ?? '');
  if (range) return Number(range.split('/')[1]) >= WIDEST_RANGE ? { kind: 'address', value: range } : undefined;
  return host?.includes('.') && suffixOf(host) && nameKind !== 'address' ? { kind: nameKind, value: host } : undefined;
}

async function readValues(file: FileHandle): Promise<string[]> {
  const values: string[] = [];
  for await (const entries of (await readList(file)).entries) {
    for (const entry of entries) values.push(entry.skip && entry.skip !== 'marked as innocent' ? '' : entry.value);
    checkCount(values);
  }
  return values;
}

async function readWarningList(file: FileHandle): Promise<{ title: string; values: string[] } | undefined> {
  let text = '';
  for await (const chunk of decode(await unpack(file))) {
    text += chunk;
    if (!/^\s*\{/.test(text.slice(0, 100)) || text.length > LARGEST_JSON) return undefined;
  }
  if (!/"list"\s*:/.test(text)) return undefined;
  let parsed: { name?: unknown; list?: unknown };
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw new Failure(`The JSON is cut off or damaged (${messageOf(error)}); fetch the file again.`);
  }
  if (!Array.isArray(parsed.list)) return undefined;
  checkCount(parsed.list);
  return { title: String(parsed.name), values: parsed.list.map((value) => (typeof value === 'string' ? value : '')) };
}

function checkCount(values: unknown[]): void {
  if (values.length > MOST_RULES)
    throw new Failure('A protection list may have 2,000,000 entries at most; use its top part.');
}
