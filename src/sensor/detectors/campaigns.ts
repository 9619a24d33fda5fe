import { parsePattern } from '../../core/campaigns/pattern.js';
import { partsOfHost } from '../../core/host-parts.js';
import type { Query } from '../../formats/logs/events.js';
import type { Dependencies, Detector } from './detector.js';

/** Finds lookups of unlisted names that fit a campaign, whatever the answer was. */
export class CampaignNames implements Detector {
  constructor(private readonly dependencies: Dependencies) {}

  hear({ name, client, time }: Query): void {
    const { campaigns, guard, isListed, report } = this.dependencies;
    const campaign = campaigns().find(name);
    if (!campaign || isListed(name) || guard.check(name)) return;
    // Only as much of the name leaves the site as the pattern needs, since the first labels can identify a person.
    const { label, suffix } = partsOfHost(name) ?? {};
    const host = parsePattern(campaign.pattern)?.part === 'label' ? `${label}.${suffix}` : name;
    // A `botnet` alert tells people to reinstall the device, and a mere match with a pattern can't justify that.
    const type = campaign.type === 'botnet' ? 'malware' : campaign.type;
    report({
      host,
      addresses: [],
      type,
      confidence: 0,
      reason: `fits the campaign ${campaign.pattern}`,
      time,
      client,
      isOrdered: true,
    });
  }
}
