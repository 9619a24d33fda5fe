import { STATUS_CODES } from 'node:http';
import type { ErrorBody } from '../../contract/common.js';

/** An HTTP error. Its message is sent to the caller, and should say what to change. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: string[] = [],
  ) {
    super(message);
  }

  body(): ErrorBody {
    const error = this.status === 500 ? 'Server Error' : (STATUS_CODES[this.status] ?? 'Error');
    return { error, message: this.message, status: this.status };
  }
}
