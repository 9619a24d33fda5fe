import type { ListInfo } from '../client/list.js';
import type { Draft } from './draft.js';
import type { SyncOptions } from './options.js';
import type { Output } from './output.js';

export interface Download extends ListInfo {
  /** The downloaded list, which the caller must discard. Undefined if the list still has the given ETag. */
  draft: Draft | undefined;
}

export async function download(
  { client, format, filter, signal }: Pick<SyncOptions, 'client' | 'format' | 'filter' | 'signal'>,
  output: Output,
  etag: string | undefined,
): Promise<Download> {
  let draft: Draft | undefined;
  // The draft is opened only when it is needed, so that a 304 doesn't touch the disk.
  const opened = (): Draft => (draft ??= output.openDraft());
  try {
    const { changed, ...info } = await client.listInPieces(format, etag, (text) => opened().write(text), {
      ...filter,
      signal,
    });
    return { ...info, draft: changed ? opened() : undefined };
  } catch (error) {
    await draft?.discard();
    throw error;
  }
}
