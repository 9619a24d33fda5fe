/** The Traffic Light Protocol's markings, the loosest first. WHITE is the old name of CLEAR. */
export const TLP_MARKINGS = ['clear', 'green', 'amber', 'amber+strict', 'red'] as const;
export type Tlp = (typeof TLP_MARKINGS)[number];

export function strictest(a: Tlp | undefined, b: Tlp | undefined): Tlp | undefined {
  return a && (!b || TLP_MARKINGS.indexOf(a) > TLP_MARKINGS.indexOf(b)) ? a : b;
}

/** Whether a marking keeps an entry from the public. */
export function narrows(tlp: Tlp | undefined): boolean {
  return tlp !== undefined && tlp !== 'clear';
}

/** Whether a tag belongs to TLP or to PAP, the similar protocol for what may be done with an indicator. */
export function isMarkingTag(tag: string): boolean {
  return /^\W{0,3}(?:tlp|pap)(?:\s*:|[ _-]?(?:clear|white|green|amber|red)|$)/i.test(tag);
}
