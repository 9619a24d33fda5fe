/**
 * One service's own claim about a name, as other services have passed it on. Each claim carries its route, so that a
 * service doesn't count its own claim when it comes back, or another service's claim twice.
 */
export interface Origin {
  /** The ids of the services that the claim came through, starting with the one that made it. */
  via: string[];
  confidence: number;
}

const MOST_ORIGINS = 16;
const LONGEST_WAY = 8;
const ORIGIN = /^([0-9a-f]{10}(?:>[0-9a-f]{10})*)=(0(?:\.\d+)?|1)$/;

/** Combines the confidences as independent probabilities. */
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

/** The origins that a service sends to its followers: each service's claim once, by the route with most confidence. */
export function passedOn(origins: readonly Origin[], serviceId: string): Origin[] {
  const seen = new Set<string | undefined>();
  return origins
    .map(({ via, confidence }) => ({ via: [...via, serviceId], confidence }))
    .sort((a, b) => b.confidence - a.confidence || a.via.length - b.via.length)
    .filter(({ via }) => seen.size < seen.add(via[0]).size)
    .slice(0, MOST_ORIGINS);
}

/** The origins that haven't passed through this service. A very long route may hide a loop, so it is dropped too. */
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
