import { excerpt } from '../core/text.js';

/** Where a reader leaves its notes, and what it counts positions in. */
export interface Notebook {
  notes: Set<string>;
  unit: 'line' | 'record';
}

/** One note for each topic, however many entries it concerns. */
export function note({ notes, unit }: Notebook, topic: string, text: string, line: number, finding: string): void {
  for (const known of notes) if (known.startsWith(`${topic} such as`)) return;
  notes.add(`${topic} such as "${excerpt(text, 60)}" (${unit} ${line}) ${finding}.`);
}
