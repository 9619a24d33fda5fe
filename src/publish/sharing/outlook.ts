import { type Audience, BOTH } from '../../core/audience.js';
import { type Basis, contextOf, readBasis, statedEndOf } from '../../core/basis.js';
import { remember } from '../../core/collections.js';
import type { Context } from '../../core/context.js';
import { formatOrigins, passedOn } from '../../core/origins.js';
import { isMarkingTag, narrows, strictest, type Tlp } from '../../core/tlp.js';
import { readState } from '../../store/state.js';
import type { Source } from '../../store/tables/threats.js';
import type { Version } from '../../store/versions.js';
import { isShown, type Scope, sourcesAt } from '../scope.js';

const BASES_KEPT = 2000;

/** The details that exports, TAXII and MISP give about a threat in addition to its record. */
export interface Particulars {
  context: Context;
  tlp: Tlp;
  validUntil: number | null;
  /** The services that first reported the threat. It is set only if some of the evidence came from another Reefbell. */
  origins: string | undefined;
}

/** Works out which details of a threat one audience may see, using the sources as they were at one moment. */
export class Outlook {
  private readonly known = new Map<string, Particulars>();

  constructor(
    readonly serviceId: string,
    readonly audience: Audience,
    private readonly sources: ReadonlyMap<number, Source>,
  ) {}

  /** Threats with the same evidence share one result object. An ended threat gets only its TLP marking. */
  particularsOf({ basis, status, audiences }: Version): Particulars {
    const isActive = status === 'active';
    const key = `${audiences}${+isActive}${basis}`;
    let particulars = this.known.get(key);
    if (!particulars) {
      const stored = readBasis(basis);
      const shown = isActive ? stored.filter(({ source }) => isShown(this.sources.get(source), this.audience)) : [];
      const context = contextOf(shown);
      const origins = shown.flatMap((piece) => piece.origins ?? []);
      particulars = {
        // Drop tags that look like TLP markings, because a recipient would mistake one for the threat's real marking.
        context: { ...context, tags: context.tags.filter((tag) => !isMarkingTag(tag)) },
        tlp: this.audience === 'public' ? 'clear' : this.markingOf(stored, audiences === BOTH),
        validUntil: statedEndOf(shown),
        origins: origins.length > 0 ? formatOrigins(passedOn(origins, this.serviceId)) : undefined,
      };
      remember(this.known, key, particulars, BASES_KEPT);
    }
    return particulars;
  }

  /** Any internal evidence restricts the whole entry, because the entry's score and context depend on that evidence. */
  private markingOf(basis: readonly Basis[], isPublicToo: boolean): Tlp {
    const unknown: Tlp = isPublicToo ? 'clear' : 'amber+strict';
    let marking: Tlp | undefined;
    for (const { source, tlp } of basis) {
      const audience = this.sources.get(source)?.audience;
      const own = audience === 'internal' ? 'amber+strict' : audience === 'public' ? 'clear' : unknown;
      marking = strictest(marking, narrows(tlp) ? tlp : own);
    }
    return marking ?? unknown;
  }
}

/** Call this after reading the threats, so that the result knows every source that those threats refer to. */
export async function currentOutlook({ session, replica, audience }: Scope): Promise<Outlook> {
  const state = await readState(session);
  return new Outlook(state.serviceId, audience, await sourcesAt(session, state, replica));
}
