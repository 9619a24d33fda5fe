import { excerpt } from '../core/text.js';

/** Collects a reader's notes for the user. `unit` says whether positions are lines or records. */
export interface Notebook {
  notes: Set<string>;
  unit: 'line' | 'record';
}

/** One note for each topic, however many entries it concerns. */
export function note({ notes, unit }: Notebook, topic: string, text: string, line: number, finding: string): void {
  for (const known of notes) if (known.startsWith(`${topic} such as`)) return;
  notes.add(`${topic} such as "${excerpt(text, 60)}" (${unit} ${line}) ${finding}.`);
}
