export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** A value as a table's cell would have it. A list of plain values is joined. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== 'object').join(' ');
  return value === undefined || typeof value === 'object' ? '' : String(value).trim();
}
