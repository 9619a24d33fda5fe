/** The service answered, with an error. */
export class ApiError extends Error {
  override readonly name: string = 'ApiError';

  constructor(
    readonly status: number,
    message: string,
    /** How many milliseconds the service asked the caller to wait, if it sent Retry-After. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** No complete answer came. The service is down or unreachable, or another program answers at its address. */
export class ConnectionError extends Error {
  override readonly name: string = 'ConnectionError';
}

export function isCallError(error: unknown): error is ApiError | ConnectionError {
  return error instanceof ApiError || error instanceof ConnectionError;
}

/** Whether the same request may work later. */
export function isTransient(error: unknown): error is ApiError | ConnectionError {
  return (
    error instanceof ConnectionError ||
    (error instanceof ApiError && ([408, 429].includes(error.status) || error.status >= 500))
  );
}
