import type { Store } from './store.js';

export interface StoreLocation {
  data: string;
  databaseUrl?: string;
}

/** Only the driver of the chosen database is loaded. */
export async function openStore({ data, databaseUrl }: StoreLocation): Promise<Store> {
  if (databaseUrl) return (await import('./postgres/open.js')).openPostgres(databaseUrl);
  return (await import('./sqlite/open.js')).openSqlite(data);
}
