import { ApiError, ConnectionError } from '../../src/client/errors.js';
import { DASHBOARD_HEADER } from '../../src/contract/dashboard/pages.js';
import { BASE } from './router.js';

const LARGEST: number = 2 ** 30;

/**
 * This event fires on the window with the fraction of a file that has been sent. The last event always carries 1, even
 * if the upload failed.
 */
export const UPLOADING = 'reefbell-uploading';

function report(share: number): void {
  dispatchEvent(new CustomEvent(UPLOADING, { detail: share }));
}

/** Uploads a file with XMLHttpRequest, because `fetch` doesn't report upload progress. */
export async function upload<Answer>(method: string, path: string, query: object, file: Blob): Promise<Answer> {
  if (file.size > LARGEST) throw new Error('A file may be 1 GB at most. Compress it with gzip, or split it');
  const fields = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((one) => [name, `${one}`]),
  );
  const request = new XMLHttpRequest();
  request.open(method, `${BASE}${path}?${new URLSearchParams(fields)}`);
  request.responseType = 'json';
  request.setRequestHeader(DASHBOARD_HEADER, '1');
  request.setRequestHeader('content-type', 'application/octet-stream');
  request.upload.onprogress = ({ loaded }) => report(loaded / file.size);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  report(1);
  const { status, response } = request;
  if (status === 200 && response) return response;
  if (status === 0) throw new ConnectionError('The upload was cut off');
  const fromProxy = status === 413 ? ': a proxy refuses a file this large, so its limit must be raised' : '';
  throw new ApiError(status, response?.message ?? `The answer was ${status}${fromProxy}`);
}
