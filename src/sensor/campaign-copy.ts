import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '../client/index.js';
import type { SensorCampaigns } from '../contract/sensor.js';
import { type Campaign, Campaigns } from '../core/campaigns/campaigns.js';
import { isTooWide, MOST_PATTERNS, parsePattern } from '../core/campaigns/pattern.js';
import { builtInKnowledge } from '../core/known/index.js';
import { excerpt, plural } from '../core/text.js';
import { isThreatType } from '../core/threat.js';
import { replaceFile } from '../formats/writers/replace-file.js';

const FILE = 'campaigns.json';

/**
 * The sensor's own copy of the server's campaigns. It refuses patterns that are wide enough to let the server see the
 * site's ordinary browsing.
 */
export class CampaignCopy {
  accepted: Campaigns = Campaigns.NONE;
  private fetched: SensorCampaigns = { data: [], version: '' };
  private savedVersion: string = '';
  /**
   * The last version that the server's orders named. A fetch may bring a newer one, which must not cause more fetches.
   */
  private ordered: string | undefined;

  /** A damaged file is ignored, and fetched again. */
  load(directory: string): void {
    if (!existsSync(join(directory, FILE))) return;
    try {
      this.take(JSON.parse(readFileSync(join(directory, FILE), 'utf8')));
      this.savedVersion = this.fetched.version;
    } catch {
      this.take({ data: [], version: '' });
    }
  }

  save(directory: string): void {
    if (this.fetched.version !== this.savedVersion) replaceFile(join(directory, FILE), [JSON.stringify(this.fetched)]);
    this.savedVersion = this.fetched.version;
  }

  /** `version` is the one in the sensor's orders. */
  async follow(
    client: Pick<Client, 'sensorCampaigns'>,
    version: string,
    warn: (message: string) => void,
    signal: AbortSignal,
  ): Promise<void> {
    if (version === this.ordered) return;
    if (version !== this.fetched.version) {
      const refused = this.take(version ? await client.sensorCampaigns({ signal }) : { data: [], version });
      if (refused[0])
        warn(
          `This sensor refused ${plural(refused.length, 'pattern')} of the server's, such as ${excerpt(`${refused[0].pattern}`)}, which could match ordinary browsing.`,
        );
    }
    this.ordered = version;
  }

  /** Returns the campaigns that the sensor refuses. */
  private take({ data, version }: SensorCampaigns): Campaign[] {
    const narrow = data.slice(0, MOST_PATTERNS).filter(({ pattern: text, type }) => {
      const pattern = parsePattern(`${text}`);
      return pattern !== undefined && isThreatType(type) && !isTooWide(pattern);
    });
    const offered = new Campaigns(narrow);
    const popular = new Set(narrow.length > 0 ? builtInKnowledge().sites.flatMap((site) => offered.findAll(site)) : []);
    const accepted = new Set(narrow.filter((campaign) => !popular.has(campaign)));
    this.accepted = new Campaigns([...accepted]);
    this.fetched = { data: [...accepted], version };
    return data.filter((campaign) => !accepted.has(campaign));
  }
}
