import type { Session } from './store.js';

export async function unsweptAllows({ query }: Session): Promise<string[]> {
  return (await query.selectFrom('unsweptAllows').select('value').execute()).map(({ value }) => value);
}

export async function markSwept({ query }: Session, value: string): Promise<void> {
  await query.deleteFrom('unsweptAllows').where('value', '=', value).execute();
}
