import type { CompiledQuery, Kysely } from 'kysely';
import type { Session } from './store.js';
import type { Tables } from './tables.js';

class Slot {
  constructor(readonly index: number) {}
}

/**
 * Compiles a query once for each number of arguments, because building a query costs more than reading one row. `build`
 * gets placeholders instead of the real values, so it may only put them into the query, and never inspect them.
 */
export function prepared<Values extends unknown[], Row>(
  build: (query: Kysely<Tables>, ...values: Values) => { compile(): CompiledQuery<Row> },
): (session: Session, ...values: Values) => Promise<Row[]> {
  const byDatabase: Record<string, CompiledQuery<Row>[]> = {};
  return (session, ...values) => {
    byDatabase[session.database] ??= [];
    const compiled = byDatabase[session.database] ?? [];
    const query =
      compiled[values.length] ??
      build(session.query, ...(values.map((_, index) => new Slot(index)) as Values)).compile();
    compiled[values.length] = query;
    return session.repeat(
      query.sql,
      query.parameters.map((given) => (given instanceof Slot ? values[given.index] : given)),
    );
  };
}
