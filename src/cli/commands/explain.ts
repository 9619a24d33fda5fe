import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { excerpt } from '../../core/text.js';
import { operationCommand } from '../operation.js';

type Explanation = OperationOutput<'explain'>;
type Stage = [stage: string, finding: string];

export function explainCommand(program: Command): void {
  operationCommand(program, 'explain', { args: ['subject'] }, (found) => {
    const skipped: Stage[] = [
      ['normalise', `skipped: ${found.reason}`],
      ['verdict', 'it can never be listed'],
    ];
    const stages = found.domain ? domainStages(found) : found.ip ? addressStages(found) : skipped;
    return [excerpt(found.input, 300), ...stages.map(([stage, finding]) => `  ${stage.padEnd(10)} ${finding}`)];
  });
}

function domainStages(found: Explanation): Stage[] {
  const { domain, verdict, guard_says, would_list, threat, audience, addresses = [] } = found;
  const listing = `listed as ${threat?.type} since ${threat?.timestamp}${audience === 'internal' ? ', for the internal audience only' : ''}`;
  const unlisted: Record<string, string> = {
    listed: 'about to be listed',
    held: `held: ${found.reason}`,
    weak: 'not listed: too weak',
    unknown: 'not listed: no live evidence',
  };
  return [
    ['normalise', `the domain ${domain}`],
    ['guard', !guard_says ? 'passes' : `${would_list ? 'held' : "passes on two owners' word"}: ${guard_says}`],
    ...scoreStages(found),
    ...addresses.map((linked): Stage => ['address', linked]),
    [
      'verdict',
      !threat
        ? (unlisted[verdict] ?? verdict)
        : threat.domain === domain
          ? listing
          : `its parent ${threat.domain} is ${listing}`,
    ],
    ...(would_list ? [['listed by', would_list] as Stage] : []),
  ];
}

function addressStages(found: Explanation): Stage[] {
  return [
    ['normalise', `the address ${found.ip}`],
    ['guard', found.verdict === 'shared' ? 'shared: a CDN, public resolver, sinkhole or parking address' : 'passes'],
    ...scoreStages(found),
    ...(found.domains ?? []).map((linked): Stage => ['threat', `${linked.domain} (${linked.type})`]),
    ['verdict', found.verdict],
  ];
}

function scoreStages({ evidence, score, threshold, domain }: Explanation): Stage[] {
  const stages = evidence.flatMap((item): Stage[] => {
    const ends = item.expires_at ? `until ${item.expires_at}` : 'while the feed has it';
    const counts =
      item.weight === 0
        ? "doesn't count"
        : item.over_limit
          ? 'waits, as the sensor exceeded its hourly limit'
          : `counts ${item.weight.toFixed(2)} ${ends}`;
    const notes = [
      item.audience === 'internal' && 'internal',
      item.tlp && `TLP:${item.tlp.toUpperCase()}`,
      item.reason,
    ].filter(Boolean);
    const finding = `${item.source}: ${item.type} at confidence ${item.confidence.toFixed(2)}, ${counts}`;
    const details = Object.entries(item.context).flatMap(([field, values]) =>
      values.length > 0 ? `${field}: ${values.join(', ')}` : [],
    );
    if (item.context_awaits_approval)
      details.push(`others see this once a second owner agrees, or after "reefbell context approve ${domain}"`);
    return [
      ['evidence', notes.length > 0 ? `${finding} (${notes.join(', ')})` : finding],
      ...details.map((detail): Stage => ['', `  ${detail}`]),
    ];
  });
  return [
    ...(stages.length > 0 ? stages : [['evidence', 'none'] as Stage]),
    ['score', `${score.toFixed(2)}, and ${threshold.toFixed(2)} lists`],
  ];
}
