import { ApiError, ConnectionError } from './errors.js';

export interface ClientOptions {
  /** The service's address, such as `https://threats.example.org`. */
  server: string;
  /** An API key, a list token or a sensor's token. */
  key?: string;
  /** Milliseconds to wait for a JSON answer. 30 seconds by default. */
  timeout?: number;
}

export interface Request {
  query?: object;
  headers?: Record<string, string>;
  /** The body is sent as JSON, unless it is a Blob. */
  body?: unknown;
  method?: string;
  signal?: AbortSignal;
}

/** Sends requests, and turns a failure into an `ApiError` or a `ConnectionError`. */
export class Transport {
  constructor(private readonly options: ClientOptions) {
    if (!/^https?:\/\//i.test(options.server)) throw new TypeError('server must start with http:// or https://');
  }

  /** Returns a 200 or 304 response whose body has not been read yet. Any other status throws an `ApiError`. */
  async send(path: string, { query = {}, headers = {}, body, method, signal }: Request): Promise<Response> {
    const { server, key } = this.options;
    const given = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : [value].flat().map((each) => [name, `${each}`]),
    );
    const search = given.length > 0 ? `?${new URLSearchParams(given as [string, string][])}` : '';
    const response = await fetch(`${server.replace(/\/+$/, '')}${path}${search}`, {
      method: method ?? (body === undefined ? 'GET' : 'POST'),
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && {
          'content-type': body instanceof Blob ? 'application/octet-stream' : 'application/json',
        }),
        ...headers,
      },
      body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
      // Following a redirect could turn a POST into a GET, and drop the key.
      redirect: 'manual',
      signal,
    }).catch((error: unknown) => this.lost(error));
    if (response.status === 200 || response.status === 304) return response;
    throw await errorIn(response);
  }

  async json<Answer>(path: string, request: Request = {}, usualTimeout: number = 30_000): Promise<Answer> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(new Error('it timed out')), this.options.timeout ?? usualTimeout);
    const cancel = (): void => deadline.abort(request.signal?.reason);
    request.signal?.addEventListener('abort', cancel);
    try {
      request.signal?.throwIfAborted();
      const response = await this.send(path, { ...request, signal: deadline.signal });
      return (await response.json().catch((error: unknown) => this.lost(error))) as Answer;
    } finally {
      clearTimeout(timer);
      request.signal?.removeEventListener('abort', cancel);
    }
  }

  /** Yields a response's text as it arrives. Throws if the body is cut off, or stalls for `silence` milliseconds. */
  async *chunks(
    path: string,
    request: Request,
    silence: number,
    onOpen: (response: Response) => void,
  ): AsyncGenerator<string> {
    const closing = new AbortController();
    const cancel = (): void => closing.abort(request.signal?.reason);
    request.signal?.addEventListener('abort', cancel);
    const patiently = <Result>(waiting: Promise<Result>): Promise<Result> => {
      const timer = setTimeout(() => closing.abort(new Error('it fell silent')), silence);
      return waiting.finally(() => clearTimeout(timer));
    };
    try {
      request.signal?.throwIfAborted();
      const response = await patiently(this.send(path, { ...request, signal: closing.signal }));
      onOpen(response);
      const reader = response.body?.getReader();
      const decoder = new TextDecoder();
      while (reader) {
        const { done, value } = await patiently(reader.read()).catch((error: unknown) => this.lost(error));
        if (done) return;
        yield decoder.decode(value, { stream: true });
      }
    } finally {
      request.signal?.removeEventListener('abort', cancel);
      closing.abort();
    }
  }

  lost(error: unknown): never {
    if (error instanceof Error && error.name === 'AbortError') throw error;
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const why =
      cause instanceof SyntaxError
        ? 'what answers there is not Reefbell'
        : cause instanceof Error
          ? cause.message || (cause as { code?: string }).code
          : cause;
    throw new ConnectionError(`No answer from ${this.options.server} (${why})`, { cause: error });
  }
}

const FROM_A_PROXY: Record<number, string> = {
  413: ': a proxy refuses a body this large, so its limit must be raised (in nginx, client_max_body_size)',
  502: ": a proxy can't reach the service, which may be restarting",
  504: ': a proxy gave up waiting for the service',
};

async function errorIn(response: Response): Promise<ApiError> {
  const { status, headers } = response;
  const body = (await response.json().catch(() => undefined)) as { message?: unknown } | undefined;
  const moved = headers.get('location');
  const message =
    typeof body?.message === 'string'
      ? body.message
      : `The answer was ${status}${moved ? `, a redirect to ${moved}` : (FROM_A_PROXY[status] ?? '')}`;
  return new ApiError(status, message, Number(headers.get('retry-after')) * 1000 || undefined);
}
