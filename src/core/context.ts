import { printable } from './text.js';

/** What a source says about a threat, beyond its type. */
export interface Context {
  families: string[];
  tags: string[];
  references: string[];
}

/** These limits apply to one source's evidence about one name, and also to a threat as a whole. */
export const CONTEXT_LIMITS = {
  families: { most: 10, longest: 100 },
  tags: { most: 50, longest: 200 },
  references: { most: 10, longest: 1000 },
} as const;

const FIELDS = ['families', 'tags', 'references'] as const;
/** Malpedia puts the platform before a family's name. */
const PLATFORM = /^(?:aix|apk|asp|elf|fas|ios|jar|js|osx|php|pl|ps1|py|sh|symbian|vbs|win)\./;
/** Vendors add these to a family's name, or leave them out. */
const KIND = /(?<=.{4})(?:stealer|rat|c2|ransomware|trojan|botnet)$/;

/** These endings are too vague to tell two families of the same name apart. */
const VAGUE_KINDS = ['', 'c2', 'trojan'];

function spelled(family: string): string {
  const name = family.toLowerCase().trim().replace(PLATFORM, '');
  return name.replace(/[^\p{L}\p{N}]/gu, '') || name;
}

/** Returns a key that is the same for all spellings of a family, such as `win.lumma`, `Lumma Stealer` and `LummaC2`. */
export function familyKey(family: string): string {
  return spelled(family).replace(KIND, '');
}

/** `Snake` matches both `Snake Stealer` and `Snake Ransomware`, but those two don't match each other. */
export function isSameFamily(a: string, b: string): boolean {
  const kinds = [a, b].map((family) => KIND.exec(spelled(family))?.[0] ?? '');
  return familyKey(a) === familyKey(b) && (kinds[0] === kinds[1] || kinds.some((kind) => VAGUE_KINDS.includes(kind)));
}

export function tagKey(tag: string): string {
  return tag.toLowerCase().trim().replace(/^#/, '');
}

const KEYS: Record<keyof Context, (value: string) => string> = {
  families: familyKey,
  tags: tagKey,
  references: (link) => link,
};

export function emptyContext(): Context {
  return { families: [], tags: [], references: [] };
}

/** A reference is shown as a link, so it may be nothing but http or https, and may hold no login. */
export function referenceUrl(text: string): string | undefined {
  const url = /^https?:\/\/[^\s/]\S*$/i.test(text) ? URL.parse(text) : null;
  return url && !url.username && !url.password ? url.href : undefined;
}

/**
 * Cleans a source's families, tags and references. `isCut` says that some were over a limit or were not valid links.
 */
export function cleanContext(given: Partial<Context>): { context: Context | undefined; isCut: boolean } {
  const kept = emptyContext();
  let isCut = false;
  for (const field of FIELDS) {
    const { most, longest } = CONTEXT_LIMITS[field];
    const values = new Map<string, string>();
    for (const text of given[field] ?? []) {
      const value = field === 'references' ? referenceUrl(text.trim()) : printable(text.trim()).toWellFormed();
      if (value === undefined || value.length > longest) isCut = true;
      else if (value !== '' && !values.has(KEYS[field](value))) values.set(KEYS[field](value), value);
    }
    isCut ||= values.size > most;
    kept[field] = [...values.values()].slice(0, most);
  }
  return { context: orNothing(kept), isCut };
}

/** Merges contexts within the limits. A value that occurs in several spellings keeps the first. */
export function mergeContexts(contexts: readonly (Context | undefined)[]): Context | undefined {
  const given = contexts.filter((context) => context !== undefined);
  if (given.length < 2) return given[0];
  const merged = emptyContext();
  for (const field of FIELDS) {
    const keys = new Set<string>();
    merged[field] = given
      .flatMap((context) => context[field])
      .filter((value) => keys.size < keys.add(KEYS[field](value)).size)
      .slice(0, CONTEXT_LIMITS[field].most);
  }
  return merged;
}

/** The part of a context that any of the others has too, in any spelling. */
export function confirmedBy(context: Context, others: readonly (Context | undefined)[]): Context | undefined {
  const confirmed = emptyContext();
  for (const field of FIELDS) {
    const keys = new Set(others.flatMap((other) => other?.[field] ?? []).map(KEYS[field]));
    confirmed[field] = context[field].filter((value) => keys.has(KEYS[field](value)));
  }
  return orNothing(confirmed);
}

function orNothing(context: Context): Context | undefined {
  return FIELDS.some((field) => context[field].length > 0) ? context : undefined;
}
