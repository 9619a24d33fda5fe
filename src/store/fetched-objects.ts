import type Database from 'better-sqlite3';
import { explained } from './scratch.js';
import { connect } from './sqlite/connect.js';
import type { FeedObject } from './tables/sharing.js';

export type FetchedObject = Omit<FeedObject, 'sourceId'>;
type Key = Pick<FeedObject, 'kind' | 'id'>;

/** Holds the objects that one pull has fetched in a temporary database, until the download is complete. */
export class FetchedObjects {
  private readonly database = connect('').exec(`
    pragma journal_mode = off;
    pragma cache_size = -8000;
    create table objects (kind, id, part, version, content, primary key (kind, id, part));
    begin`);
  private readonly insert: Database.Statement = this.database.prepare(
    'insert or replace into objects values (@kind, @id, @part, @version, @content)',
  );
  private readonly version: Database.Statement = this.database
    .prepare('select version from objects where kind = @kind and id = @id')
    .pluck();
  private readonly page: Database.Statement = this.database.prepare(
    'select * from objects where kind = ? and (id, part) > (?, ?) order by id, part limit ?',
  );
  isEmpty: boolean = true;

  put(object: FetchedObject): void {
    explained(() => this.insert.run(object));
    this.isEmpty = false;
  }

  versionOf({ kind, id }: Key): string | undefined {
    return explained(() => this.version.get({ kind, id }) as string | undefined);
  }

  *pages(kind: FeedObject['kind'], size: number): Generator<FetchedObject[]> {
    for (let page = this.after(kind, undefined, size); page.length > 0; page = this.after(kind, page.at(-1), size))
      yield page;
  }

  close(): void {
    this.database.close();
  }

  private after(kind: FeedObject['kind'], last: FetchedObject | undefined, size: number): FetchedObject[] {
    return explained(() => this.page.all(kind, last?.id ?? '', last?.part ?? 0, size) as FetchedObject[]);
  }
}
