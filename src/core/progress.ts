/** Told how far long work has come. */
export type Progress = (phase: string, done: number, total?: number) => void;

/** How long work is watched and stopped. */
export interface Oversight {
  signal?: AbortSignal;
  onProgress?: Progress;
}
