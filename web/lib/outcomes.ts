import type { RowOf } from './admin.js';

export type Outcome = RowOf<'alerts list'>['outcome'];

/** The outcomes that an alert can have, with the most serious first. */
export const OUTCOMES: Record<Outcome, { label: string; meaning: string }> = {
  reached: { label: 'Not blocked', meaning: 'Asked for while it was listed, and not seen to be blocked.' },
  earlier: { label: 'Before it was listed', meaning: "Asked for before it was listed, as the site's history shows." },
  detected: { label: 'Detected on the site', meaning: 'Not listed, but a detector at the site found it suspicious.' },
  blocked: { label: 'Blocked', meaning: 'Asked for, and the resolver blocked it.' },
  withheld: { label: 'Names kept on the site', meaning: 'Listed names were asked for, and only the site knows which.' },
};
