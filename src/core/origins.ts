/**
 * One service's own claim about a name, as it has been passed on. Services that follow each other tell each claim's
 * way, so that none counts its own claim when it comes back, or another's twice.
 */
export interface Origin {
  /** The ids of the services that it came through. The first made it. */
  via: string[];
  confidence: number;
}

const MOST_ORIGINS = 16;
const LONGEST_WAY = 8;
const ORIGIN = /^([0-9a-f]{10}(?:>[0-9a-f]{10})*)=(0(?:\.\d+)?|1)$/;

/** As independent chances. */
export function combinedConfidence(origins: readonly Origin[]): number {
  return 1 - origins.reduce((doubt, { confidence }) => doubt * (1 - confidence), 1);
}

export function scaledTo(origins: readonly Origin[], weight: number): Origin[] {
  const factor = weight / (combinedConfidence(origins) || 1);
  return origins.map(({ via, confidence }) => ({
    via,
    confidence: Math.min(1, Math.round(confidence * factor * 100) / 100),
  }));
}

/** What a service tells its followers: each service's claim once, by its strongest way. */
export function passedOn(origins: readonly Origin[], serviceId: string): Origin[] {
  const seen = new Set<string | undefined>();
  return origins
    .map(({ via, confidence }) => ({ via: [...via, serviceId], confidence }))
    .sort((a, b) => b.confidence - a.confidence || a.via.length - b.via.length)
    .filter(({ via }) => seen.size < seen.add(via[0]).size)
    .slice(0, MOST_ORIGINS);
}

/** Those that have not been through a service. A way that is too long may hide a loop. */
export function notThrough(origins: readonly Origin[], serviceId: string): Origin[] {
  return origins.filter(({ via }) => !via.includes(serviceId) && via.length <= LONGEST_WAY);
}

export function formatOrigins(origins: readonly Origin[]): string {
  return origins.map(({ via, confidence }) => `${via.join('>')}=${confidence}`).join(' ');
}

export function parseOrigins(text: string): Origin[] {
  return text.split(' ', MOST_ORIGINS).flatMap((part) => {
    const [, via, confidence] = ORIGIN.exec(part) ?? [];
    return via ? [{ via: via.split('>'), confidence: Number(confidence) }] : [];
  });
}
