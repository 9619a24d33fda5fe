import { hash } from 'node:crypto';
import { networkInterfaces } from 'node:os';
import {
  AddressRanges,
  canonicalRange,
  clientNetwork,
  isLoopback,
  isPrivateRange,
  isPublicAddress,
  rangeAround,
} from '../../core/address.js';
import type { Audience } from '../../core/audience.js';
import { remember } from '../../core/collections.js';
import type { DecidingRules } from '../../core/decide.js';
import type { NamedEntry } from '../../core/overlay.js';
import { layered, Overlay } from '../../core/overlay.js';
import { RangeMap } from '../../core/range.js';
import { printable } from '../../core/text.js';
import type { ThreatType } from '../../core/threat.js';
import { peerAddress } from '../transport/sockets.js';
import { DEVICE_MARK } from './lookup-lines.js';
import type { DeviceNaming } from './lookup-recorder.js';

const CLIENTS_KEPT = 50_000;
const LONGEST_DEVICE_NAME = 63;

/** One network that the resolver answers: a profile, or a sensor's site. It crosses threads, so it is plain data. */
export interface NetworkRules {
  id: string;
  /** Whether this network takes the queries from loopback and the home subnets. */
  isHome: boolean;
  /** The id that identifies the network in a DoH path or a DoT server name. */
  resolverId: string | undefined;
  /** `clients` are the ranges that the operator assigned. `linked` is the address that the profile's owner linked. */
  clients: readonly string[];
  linked: string | undefined;
  audience: Audience;
  types: readonly ThreatType[];
  minConfidence: number;
  /** The threat types of the campaigns whose names this network blocks. Most networks block none. */
  campaignTypes: readonly ThreatType[];
  /** The network's own entries, and then each ancestor's. Networks with the same parent share one array. */
  entryLayers: readonly (readonly NamedEntry[])[];
  /** The URL at which the network's users reach the service, for the link in a blocked answer. */
  serviceUrl: string;
  /** The key that signs that link. It is undefined for a sensor that has no profile. */
  signing: { profileId: string; key: string } | undefined;
}

export type ServedNetwork = NetworkRules & DecidingRules;

export interface ResolverClient {
  address: string;
  /** Undefined for a client that the resolver doesn't serve. */
  network: ServedNetwork | undefined;
  /** Whether the client is in the resolver's own network, and so may look up local names. */
  isAtHome: boolean;
  /** Whether the address is public, so that anyone on the internet could forge a packet from it. */
  isPublic: boolean;
  isLoopback: boolean;
  deviceName: string | undefined;
  /** Identifies the client in the history: its address, plus a hash of its device name if it gave one. */
  key: string;
  /**
   * The state of the search for this device's host name. `LookupRecorder` keeps it here, to save finding it again for
   * each query.
   */
  naming: DeviceNaming | undefined;
  /** The key under which the client's queries are counted for rate limits. */
  rateKey: string;
}

export type AdmittedClient = ResolverClient & { network: ServedNetwork };

/** The identity that a DoH or DoT query claims, in its path or its server name. */
export interface ClientIdentity {
  resolverId: string;
  deviceName: string | undefined;
}

/** The private subnets that this machine is on. */
export function ownPrivateSubnets(): string[] {
  const subnets = Object.values(networkInterfaces()).flatMap((faces = []) =>
    faces.flatMap(({ cidr }) => canonicalRange(cidr ?? '') ?? []),
  );
  return subnets.filter(isPrivateRange);
}

/** Finds the network that a query belongs to. */
export class ServedNetworks {
  private readonly byId = new Map<string, ServedNetwork>();
  private byResolverId = new Map<string | undefined, ServedNetwork>();
  private clients: RangeMap<ServedNetwork> = new RangeMap([]);
  private links: RangeMap<ServedNetwork> = new RangeMap([]);
  private home: ServedNetwork | undefined;
  private homeRanges: AddressRanges = new AddressRanges([]);
  private homeKey: string = '';
  private readonly known = new Map<string, ResolverClient>();

  change(changed: readonly NetworkRules[], removed: readonly string[]): void {
    for (const id of removed) this.byId.delete(id);
    const built = new Map<readonly NamedEntry[], Overlay>();
    for (const rules of changed) {
      for (const entries of rules.entryLayers) if (!built.has(entries)) built.set(entries, new Overlay('', entries));
      const layers = rules.entryLayers.map((entries) => built.get(entries) as Overlay);
      this.byId.set(rules.id, { ...rules, overlay: layered(layers) });
    }
    const all = [...this.byId.values()];
    this.byResolverId = new Map(all.map((network) => [network.resolverId, network]));
    this.clients = new RangeMap(all.flatMap((network) => network.clients.map((range) => [range, network] as const)));
    this.links = new RangeMap(all.flatMap((network) => (network.linked ? [[network.linked, network] as const] : [])));
    this.home = all.find(({ isHome }) => isHome);
    this.known.clear();
  }

  setHomeRanges(ranges: readonly string[]): void {
    if (ranges.join() === this.homeKey) return;
    [this.homeKey, this.homeRanges] = [ranges.join(), new AddressRanges(ranges)];
    this.known.clear();
  }

  /** `given` is the address as a socket spells it. */
  clientAt(given: string): ResolverClient {
    const known = this.known.get(given);
    if (known) return known;
    const address = peerAddress(given) ?? '0.0.0.0';
    const isHomeAddress = isLoopback(address) || this.homeRanges.has(address);
    const network = this.clients.get(address) ?? (isHomeAddress ? this.home : this.links.get(address));
    const client = clientOf(address, network, isHomeAddress, undefined);
    remember(this.known, given, client, CLIENTS_KEPT);
    return client;
  }

  clientWith({ resolverId, deviceName }: ClientIdentity, given: string): ResolverClient {
    const name = deviceName && printable(deviceName.trim()).slice(0, LONGEST_DEVICE_NAME).toWellFormed();
    const network = this.byResolverId.get(resolverId.toLowerCase());
    // Behind a proxy that --trust-proxy doesn't name, every client seems to be on loopback, so loopback isn't trusted.
    return Object.assign(clientOf(peerAddress(given) ?? '0.0.0.0', network, true, name || undefined), {
      isLoopback: false,
    });
  }
}

function clientOf(
  address: string,
  network: ServedNetwork | undefined,
  mayBeAtHome: boolean,
  deviceName: string | undefined,
): ResolverClient {
  const isAtHome = mayBeAtHome && network?.isHome === true;
  const key = deviceName ? `${address}${DEVICE_MARK}${hash('sha1', deviceName).slice(0, 10)}` : address;
  // Home devices share one IPv6 /64, so each address is counted on its own. Other clients can switch addresses within
  // their network, so they are counted by network.
  const counted = isAtHome
    ? address
    : network
      ? clientNetwork(address)
      : rangeAround(address, address.includes(':') ? 56 : 24);
  return {
    address,
    network,
    isAtHome,
    isPublic: isPublicAddress(address),
    isLoopback: isLoopback(address),
    deviceName,
    key,
    rateKey: `${network?.id} ${counted}`,
    naming: undefined,
  };
}
