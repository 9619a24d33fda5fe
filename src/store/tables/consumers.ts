/** How far one of the log's consumers has got. See consumers/consumer.ts. */
export interface ConsumerCursor {
  name: string;
  /** The consumer has processed every change up to this position in the log. */
  seq: number;
  /**
   * A new consumer is first given the threats that were listed before `seq`. During that time, this is the id of the
   * last threat that it was given. Afterwards it is null.
   */
  shownUpTo: number | null;
}

/** A listed name that the enricher resolves from time to time, to find its addresses. */
export interface Enrichment {
  domain: string;
  threatId: number;
  /** When the name was last resolved, or 0 if it never was. */
  resolvedAt: number;
}
