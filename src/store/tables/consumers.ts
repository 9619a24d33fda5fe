/** How far one of the log's consumers has got. See consumers/consumer.ts. */
export interface ConsumerCursor {
  name: string;
  /** It has taken every change up to this place in the log. */
  seq: number;
  /** While it is being shown the threats that were listed before `seq`, the id of the last one so far. */
  shownUpTo: number | null;
}

/** A listed name that the enricher keeps resolved. */
export interface Enrichment {
  domain: string;
  threatId: number;
  /** When it was last looked up, or 0. */
  resolvedAt: number;
}
