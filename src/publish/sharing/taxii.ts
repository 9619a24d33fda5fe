import type { Horizon } from '../../core/horizon.js';
import type { KindName } from '../../core/kinds/names.js';
import { readUuid } from '../../core/shared-ids.js';
import type { Threat } from '../../store/tables/threats.js';
import { threatFor } from '../../store/threats.js';
import { addedAfter } from '../../store/versions.js';
import { withoutConcealed } from '../concealment.js';
import type { Scope } from '../scope.js';
import { currentOutlook, type Outlook } from './outlook.js';
import { AMBER_STRICT, indicatorId, indicatorOf, modifiedOf } from './stix.js';

/** One object of the collection. Only its latest version is kept. */
export interface Member {
  id: string;
  version: string;
  /** In microseconds. */
  dateAdded: number;
  object(): object;
}

/** The filters of a request. A filter that is left out matches everything. */
export interface Wanted {
  kind: KindName;
  after: number;
  limit: number;
  ids?: readonly string[];
  types?: readonly string[];
  versions?: readonly string[];
  specVersions?: readonly string[];
}

export interface CollectionPage {
  members: Member[];
  /** Where the next page starts, if there is one. */
  next: number | undefined;
}

/** The AMBER+STRICT definition is an object in the internal audience's collection, and comes before every indicator. */
const MARKING: Member = {
  id: AMBER_STRICT.id,
  version: AMBER_STRICT.created,
  dateAdded: Date.parse(AMBER_STRICT.created) * 1000,
  object: () => AMBER_STRICT,
};

/** A page of the collection, in the order of the date added. Its cost doesn't depend on where it starts. */
export async function collectionPage(scope: Scope, wanted: Wanted, horizon: Horizon): Promise<CollectionPage> {
  const { kind, after, limit, ids, types, versions, specVersions } = wanted;
  const isWanted = (type: string): boolean =>
    (types?.includes(type) ?? true) && (specVersions?.includes('2.1') ?? true);
  const threats = isWanted('indicator')
    ? await (ids ? threatsNamed(scope, kind, ids) : addedAfter(scope.session, kind, scope.audience, after, limit + 1))
    : [];
  const outlook = await currentOutlook(scope);
  const shown = new Set((await withoutConcealed(scope, threats, horizon)).map(({ dateAdded }) => dateAdded)).add(
    MARKING.dateAdded,
  );
  const found = [
    ...(scope.audience === 'internal' && isWanted('marking-definition') ? [MARKING] : []),
    ...threats.map((threat) => memberOf(threat, outlook)),
  ]
    .filter(({ id, dateAdded }) => dateAdded > after && (ids?.includes(id) ?? true))
    .sort((a, b) => a.dateAdded - b.dateAdded);
  const hasVersion = ({ version }: Member): boolean =>
    versions?.some((given) => /^(?:first|last|all)$/.test(given) || Date.parse(given) === Date.parse(version)) ?? true;
  return {
    members: found.slice(0, limit).filter((member) => shown.has(member.dateAdded) && hasVersion(member)),
    next: found.length > limit ? found[limit - 1]?.dateAdded : undefined,
  };
}

async function threatsNamed({ session, audience }: Scope, kind: KindName, ids: readonly string[]): Promise<Threat[]> {
  const threats: Threat[] = [];
  for (const number of new Set(ids.map((id) => readUuid(id)?.number))) {
    const threat = number === undefined ? undefined : await threatFor(session, number, audience);
    if (threat?.kind === kind) threats.push(threat);
  }
  return threats;
}

function memberOf(threat: Threat, outlook: Outlook): Member {
  return {
    id: indicatorId(outlook.serviceId, threat),
    version: modifiedOf(threat),
    dateAdded: threat.dateAdded,
    object: () => indicatorOf(threat, outlook),
  };
}
