export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Exports write a flag as a boolean, a number or a text. */
export function isSet(flag: unknown): boolean {
  return /^(?:true|1)$/i.test(textOf(flag));
}

export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Turns an array, or a single value, into a list of strings. An object is represented by its name or URL. */
export function listOf(value: unknown): string[] {
  return (Array.isArray(value) ? value : [value])
    .map((item) => textOf(isObject(item) ? (item.display_name ?? item.name ?? item.url) : item))
    .filter(Boolean);
}

/** Turns a value into text, as a table's cell would hold it. An array of plain values is joined with spaces. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== 'object').join(' ');
  return value === undefined || typeof value === 'object' ? '' : String(value).trim();
}
