import type { Session } from './store.js';

export async function unsweptAllows({ query }: Session): Promise<string[]> {
  return (await query.selectFrom('unsweptAllows').select('domain').execute()).map(({ domain }) => domain);
}

export async function markSwept({ query }: Session, domain: string): Promise<void> {
  await query.deleteFrom('unsweptAllows').where('domain', '=', domain).execute();
}
