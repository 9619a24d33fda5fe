import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { excerpt } from '../../core/text.js';
import { operationCommand } from '../operation.js';

type Explanation = Omit<OperationOutput<'explain'>, 'input' | 'url'>;
type Stage = [stage: string, finding: string];

export function explainCommand(program: Command): void {
  operationCommand(program, 'explain', { args: ['subject'] }, ({ input, url, ...host }) => [
    excerpt(input, 300),
    ...(url ? [...linesOf(url), "The URL's host:"] : []),
    ...linesOf(host),
  ]);
}

function linesOf(found: Explanation): string[] {
  const skipped: Stage[] = [
    ['normalise', `skipped: ${found.reason}`],
    ['verdict', 'it can never be listed'],
  ];
  return (found.value ? stagesOf(found) : skipped).map(([stage, finding]) => `  ${stage.padEnd(10)} ${finding}`);
}

function stagesOf(found: Explanation): Stage[] {
  const { kind, value, guard_says, would_list, network, labels = [], reputation, addresses = [], domains = [] } = found;
  const ifSo = (condition: unknown, stage: Stage): Stage[] => (condition ? [stage] : []);
  return [
    ['normalise', `the ${kind === 'url' ? 'URL' : kind} ${value}`],
    ...ifSo(network, ['network', `AS${network?.asn} ${network?.name} (${network?.range})`]),
    ...ifSo(labels.length > 0, ['labels', labels.join(', ')]),
    ['guard', !guard_says ? 'passes' : `${would_list ? 'held' : "passes on two owners' word"}: ${guard_says}`],
    ...scoreStages(found),
    ...ifSo(found.campaign, [
      'campaign',
      `fits ${found.campaign?.pattern}, as ${found.campaign?.size} listed sites do; that lists nothing by itself`,
    ]),
    ...addresses.map((linked): Stage => ['address', linked]),
    ...domains.map((linked): Stage => ['threat', `${linked.domain} (${linked.type})`]),
    ['verdict', verdictOf(found)],
    ...ifSo(reputation, ['reputation', reputation ?? '']),
    ...ifSo(would_list, ['listed by', would_list ?? '']),
  ];
}

function verdictOf({ value, verdict, reason, threat, audience, score }: Explanation): string {
  if (threat) {
    const listing = `listed as ${threat.type} since ${threat.timestamp}${audience === 'internal' ? ', for the internal audience only' : ''}`;
    return threat.value === value ? listing : `its parent ${threat.value} is ${listing}`;
  }
  if (reason) return `held: ${reason}`;
  return verdict === 'listed'
    ? 'about to be listed'
    : `not listed: ${verdict === 'weak' || score > 0 ? 'too weak' : 'no live evidence'}`;
}

function scoreStages({ evidence, score, threshold, value }: Explanation): Stage[] {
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
      details.push(`others see this once a second owner agrees, or after "reefbell context approve ${value}"`);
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
