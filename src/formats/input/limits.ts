import { Failure } from '../../core/failure.js';

/** The limit applies to the size after decompression. */
export const LARGEST_FILE: number = 2 ** 30;
export const LONGEST_LINE: number = 2 ** 20;

export function tooLarge(): Failure {
  return new Failure('It is larger than 1 GB (after decompression), which is the limit; split it into smaller files.');
}
