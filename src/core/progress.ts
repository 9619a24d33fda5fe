/** A callback that reports the progress of a long job. */
export type Progress = (phase: string, done: number, total?: number) => void;

/** Lets a caller watch and stop a long job. */
export interface Oversight {
  signal?: AbortSignal;
  onProgress?: Progress;
}
