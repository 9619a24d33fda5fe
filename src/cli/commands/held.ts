import type { Command } from 'commander';
import { describeHold } from '../../core/guard.js';
import { usableDomain } from '../../core/normalise.js';
import { isoTime } from '../../core/time.js';
import { release } from '../../ingest/allow.js';
import { newestHeld } from '../../store/unlisted.js';
import { withChange, withLedger } from '../context.js';
import { print, table } from '../output.js';

export function heldCommand(program: Command): void {
  const held = program.command('held').description('review the names that were reported but kept off the list');
  held.command('list').description('show them, newest first').action(list);
  held.command('release').description('list one of them after all').argument('<domain>').action(releaseOne);
}

async function list(_options: unknown, command: Command): Promise<void> {
  const names = (await withLedger(command, ({ store }) => newestHeld(store))).map((held) => ({
    domain: held.domain,
    type: held.type,
    score: held.score,
    reason: held.reason,
    why: describeHold(held.domain, held),
    held_at: isoTime(held.since),
  }));
  const rows = names.map(({ domain, type, score, why }) => [domain, type, score.toFixed(2), why]);
  print(command, names, table(['domain', 'type', 'score', 'why'], rows, 'Nothing is held.'));
}

async function releaseOne(name: string, _options: unknown, command: Command): Promise<void> {
  const domain = usableDomain(name);
  const listed =
    (
      await withChange(
        command,
        (ledger) => release(ledger, domain),
        () => domain,
      )
    )?.verdict.outcome === 'listed';
  const outcome = listed ? 'listed' : 'released, but its evidence is too weak to list it';
  print(command, { domain, listed }, [`${domain} is ${outcome}. "reefbell allow ${domain}" takes that back.`]);
}
