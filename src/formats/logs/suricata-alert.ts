import { lineageOf } from '../../core/domain.js';
import type { ThreatType } from '../../core/threat.js';
import { isObject, textOf } from '../documents/json/values.js';
import { type Finding, HINT, type JsonLine, type Site } from './events.js';

/** Alert categories in which the remote host is hostile, whichever side opened the connection. */
const HOSTILE = new Map<string, ThreatType>([
  ['Malware Command and Control Activity Detected', 'botnet'],
  ['Domain Observed Used for C2 Detected', 'botnet'],
  ['A Network Trojan was detected', 'malware'],
  ['Exploit Kit Activity Detected', 'exploit'],
  ['Successful Credential Theft Detected', 'phishing'],
  ['Possible Social Engineering Attempted', 'phishing'],
]);
/** These categories blame the side that opened the connection. In outgoing traffic, the remote host is the victim. */
const ATTACK = /^(?:Web Application Attack|(?:Attempted|Successful) (?:Administrator|User) Privilege Gain)$/;
const SCAN = 'Detection of a Network Scan';
/** Rule sets that describe traffic without condemning it, whatever category they are filed under. */
const NOT_A_THREAT =
  /^(?:(?:ET|ETPRO|GPL) )?(?:INFO|POLICY|HUNTING|GAMES|CHAT|P2P|TOR|JA3|DYN_DNS|FILE_SHARING|REMOTE_ACCESS|TA_ABUSED_SERVICES|SURICATA|APP-DETECT|INDICATOR-OBFUSCATION)\b/;
/** Rules for scans and exploits. If an infected machine on the site triggers one, the remote host is a victim. */
const SPREADING = /^(?:ET|ETPRO|GPL) (?:SCAN|WORM|DOS|EXPLOIT|WEB_SERVER|WEB_SPECIFIC_APPS) /;
/**
 * Matches rules in which the remote host is innocent: malware that uses an honest service such as an IP lookup, and
 * rules about a whole top-level domain or about failed lookups.
 */
const BYSTANDER =
  /\b(?:(?:connectivity|internet|connection) (?:check|test)|(?:external |geo ?)?IP (?:address )?(?:check|lookup)|NXDOMAIN|TLD)\b|\b(?:suspicious|to|for|an?) \*?\.[a-z]{2,12} (?:dns query|domain)\b/i;
/** Matches rules whose name admits to a guess, or that identify only the client program and not the remote host. */
const GUESS = /\b(?:possibl[ey]|potential(?:ly)?|suspicious|suspected|user[- ]agent|USER_AGENTS|JA[34]S?)\b/i;
const DNS_PORTS = [53, 853, 5353];
/** Malware sends stolen data through honest mail servers, so alerts on these ports are weak evidence. */
const MAIL_PORTS = [25, 465, 587];

type Claim = Omit<Finding, 'time'>;

/** Turns an alert into a finding about an outside host. The site's own hosts and DNS servers are never reported. */
export function findingIn(event: JsonLine, asked: string | undefined, site: Site): Claim | undefined {
  const alert = isObject(event.alert) ? event.alert : {};
  const metadata = isObject(alert.metadata) ? alert.metadata : {};
  const signature = textOf(alert.signature);
  const category = textOf(alert.category);
  if (NOT_A_THREAT.test(signature) || /Informational/i.test(textOf(metadata.signature_severity))) return undefined;
  const hostile = SPREADING.test(signature) ? undefined : HOSTILE.get(category);
  const inboundType =
    HOSTILE.get(category) ?? (ATTACK.test(category) ? 'exploit' : category === SCAN ? 'crawler' : undefined);
  if (!inboundType) return undefined;

  const confidence = /^low$/i.test(textOf(metadata.confidence)) ? HINT : 0.8;
  const claim = { confidence, reason: `IDS rule ${textOf(alert.signature_id)}: ${signature}` };
  const { caller, callee } = endsOf(event);
  const isDns =
    asked !== undefined ||
    event.app_proto === 'dns' ||
    [event.src_port, event.dest_port].some((port) => DNS_PORTS.includes(Number(port)));

  if (site.isHome(caller)) {
    if (!hostile || (isDns ? !asked : site.isHome(callee))) return undefined;
    const host = isDns ? asked : hostIn(event);
    const isNamed = host !== undefined && names(signature, host);
    if (!isNamed && BYSTANDER.test(signature)) return undefined;
    const isGuess = GUESS.test(signature) && !/^high$/i.test(textOf(metadata.confidence));
    const doubted = !isNamed && (isGuess || MAIL_PORTS.includes(Number(event.dest_port)));
    return { ...claim, ...(doubted && { confidence: HINT }), type: hostile, host, addresses: isDns ? [] : [callee] };
  }
  if (!site.isHome(callee)) {
    site.warn(
      "Some alerts are between two public addresses, and are ignored; name this site's networks in --home-net.",
    );
    return undefined;
  }
  // Without a handshake the sender's address can be forged, so it only makes the address suspicious.
  const unanswered = isObject(event.flow) && event.flow.pkts_toclient === 0 && event.app_proto === undefined;
  const sure = (event.proto === undefined || event.proto === 'TCP') && !unanswered;
  return isDns
    ? undefined
    : { ...claim, type: inboundType, confidence: Math.min(confidence, sure ? 1 : 0.5), addresses: [caller] };
}

function hostIn({ tls, quic, http }: JsonLine): string | undefined {
  const field = (part: unknown, key: string): string => textOf(isObject(part) ? part[key] : '');
  return field(tls, 'sni') || field(quic, 'sni') || field(http, 'hostname') || undefined;
}

/** Whether a rule's name has the host or a parent of it, which rule writers spell `bad .example` or `bad[.]example`. */
function names(signature: string, host: string): boolean {
  const words = signature
    .toLowerCase()
    .replace(/ \.|\[\.\]/g, '.')
    .split(/[^\w.-]+/);
  return lineageOf(host.toLowerCase()).some((name) => words.includes(name));
}

/** Works out which side opened the connection. An alert's `src_ip` is the server's if the rule matched a reply. */
function endsOf(event: JsonLine): { caller: string; callee: string } {
  const flow = isObject(event.flow) && event.flow.src_ip ? event.flow : undefined;
  if (flow) return { caller: textOf(flow.src_ip), callee: textOf(flow.dest_ip) };
  const isReply = event.direction
    ? event.direction === 'to_client'
    : Number(event.src_port) < 1024 && Number(event.dest_port) >= 1024;
  const [caller = '', callee = ''] = (isReply ? [event.dest_ip, event.src_ip] : [event.src_ip, event.dest_ip]).map(
    textOf,
  );
  return { caller, callee };
}
