import type { Command } from 'commander';
import { describeHold } from '../../core/guard.js';
import { normalise } from '../../core/normalise.js';
import { excerpt } from '../../core/text.js';
import { isoTime, NEVER } from '../../core/time.js';
import { evidenceRecords, explainDomain, type Weighed, weigh } from '../../ingest/explain.js';
import type { Ledger } from '../../ingest/transaction.js';
import { reputationOf } from '../../views/address.js';
import { threatRecord } from '../../views/threat-record.js';
import { withLedger } from '../context.js';
import { print } from '../output.js';

interface Explained {
  json: object;
  stages: [stage: string, finding: string][];
}

export function explainCommand(program: Command): void {
  program
    .command('explain')
    .description("show each stage's verdict on a domain, URL or address")
    .argument('<subject>')
    .action(run);
}

async function run(input: string, _options: unknown, command: Command): Promise<void> {
  const result = normalise(input);
  const { json, stages } = await withLedger(command, async (ledger): Promise<Explained> => {
    if (result.kind !== 'rejected') return (result.kind === 'domain' ? domain : address)(ledger, result.subject);
    const skipped: Explained['stages'] = [
      ['normalise', `skipped: ${result.reason}`],
      ['verdict', 'it can never be listed'],
    ];
    return { json: { verdict: 'skipped', listed: false, reason: result.reason }, stages: skipped };
  });
  const lines = stages.map(([stage, finding]) => `  ${stage.padEnd(10)} ${finding}`);
  print(command, { input, ...json }, [excerpt(input, 300), ...lines]);
}

async function domain(ledger: Ledger, name: string): Promise<Explained> {
  const explanation = await explainDomain(ledger, name);
  const { hold, verdict, threat, addresses } = explanation;
  const scored = scoring(explanation, ledger);
  const why = verdict.outcome === 'held' ? describeHold(name, verdict.hold) : undefined;
  const listing = threat && `listed as ${threat.type} since ${isoTime(threat.listedAt)}`;
  const unlisted = {
    listed: 'about to be listed',
    held: `held: ${why}`,
    weak: 'not listed: too weak',
    unknown: 'not listed: no live evidence',
  };
  return {
    json: {
      domain: name,
      verdict: verdict.outcome,
      listed: threat !== undefined,
      reason: why,
      guard: hold ?? null,
      ...scored.json,
      addresses,
      threat: threat ? threatRecord(threat) : null,
    },
    stages: [
      ['normalise', `the domain ${name}`],
      ['guard', hold ? `held: ${describeHold(name, hold)}` : 'passes'],
      ...scored.stages,
      ...addresses.map((linked): [string, string] => ['address', linked]),
      [
        'verdict',
        !threat
          ? unlisted[verdict.outcome]
          : threat.domain === name
            ? `${listing}`
            : `its parent ${threat.domain} is ${listing}`,
      ],
    ],
  };
}

async function address(ledger: Ledger, ip: string): Promise<Explained> {
  const { guard } = await ledger.current();
  const scored = scoring(await weigh(ledger, ip), ledger);
  const reputation = await reputationOf(ledger.store, ip, { guard, policy: ledger.policy, now: ledger.clock() });
  return {
    json: { ...reputation, verdict: reputation.reputation, ...scored.json },
    stages: [
      ['normalise', `the address ${ip}`],
      ['guard', guard.isSharedAddress(ip) ? 'shared: a CDN, public resolver, sinkhole or parking address' : 'passes'],
      ...scored.stages,
      ...reputation.domains.map((linked): [string, string] => ['threat', `${linked.domain} (${linked.type})`]),
      ['verdict', reputation.reputation],
    ],
  };
}

function scoring({ evidence, score }: Weighed, { policy }: Ledger): Explained {
  const findings = evidence.map((item) => {
    const ends = item.expiresAt >= NEVER ? 'while the feed has it' : `until ${isoTime(item.expiresAt)}`;
    const counts = !item.live
      ? "doesn't count"
      : item.overLimit
        ? "waits, past its sensor's limit"
        : `counts ${item.weight.toFixed(2)} ${ends}`;
    return `${item.name}: ${item.type} at confidence ${item.confidence.toFixed(2)}, ${counts}${item.reason ? ` (${item.reason})` : ''}`;
  });
  return {
    json: {
      score: score?.value ?? 0,
      evidence: evidenceRecords({ evidence, score }),
    },
    stages: [
      ...(findings.length > 0 ? findings : ['none']).map((finding): [string, string] => ['evidence', finding]),
      ['score', `${(score?.value ?? 0).toFixed(2)}, and ${policy.threshold.toFixed(2)} lists`],
    ],
  };
}
