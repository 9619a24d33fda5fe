import type { NamePattern } from './pattern.js';
import { formatPattern, MOST_PATTERNS, rarityOf } from './pattern.js';
import type { Proposal } from './propose.js';

/**
 * The second step of learning campaigns, after propose.ts. Many proposals describe the same sites, so a proposal
 * becomes a campaign only if it has a site that no larger campaign has. Between proposals of one size, the narrowest
 * wins. The result has the largest campaign first.
 */
export function chooseCampaigns<Listed>(proposals: readonly Proposal<Listed>[]): Proposal<Listed>[] {
  const ranked = proposals
    .map((proposal) => ({
      proposal,
      size: proposal.members.length,
      rarity: rarityOf(proposal.pattern),
      anchors: worthOfAnchors(proposal.pattern),
      text: formatPattern(proposal.pattern),
    }))
    .sort((a, b) => b.size - a.size || b.rarity - a.rarity || b.anchors - a.anchors || (a.text < b.text ? -1 : 1));
  const covered = new Set<string>();
  const chosen: Proposal<Listed>[] = [];
  for (const { proposal } of ranked) {
    if (proposal.members.every(({ site }) => covered.has(site))) continue;
    for (const { site } of proposal.members) covered.add(site);
    if (chosen.push(proposal) === MOST_PATTERNS) break;
  }
  return chosen;
}

/**
 * Breaks ties by how many ends of a pattern are anchored. A single word is usually a brand, which later names may put
 * anywhere, so fewer anchors are better. A phrase comes from one phishing kit and keeps its place, so more are better.
 */
function worthOfAnchors({ fixed, isAtStart, isAtEnd }: NamePattern): number {
  return (Number(isAtStart) + Number(isAtEnd)) * (/^[a-z]+$/.test(fixed) ? -1 : 1);
}
