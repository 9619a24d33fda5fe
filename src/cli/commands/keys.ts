import { type Command, Option } from 'commander';
import { saveAccount } from '../../access/accounts.js';
import { type IssuedKey, issueKey, keyRecord, revokeKey, rotateKey } from '../../access/keys.js';
import { PLANS, type Plan } from '../../core/plans.js';
import { DAY, isoTime } from '../../core/time.js';
import { allKeys } from '../../store/keys.js';
import { withChange, withLedger } from '../context.js';
import { print, table } from '../output.js';
import { duration, label, oneOf } from '../values.js';

interface CreateOptions {
  email: string;
  plan?: Plan;
  test?: boolean;
  list?: boolean;
  name?: string;
}

export function keysCommand(program: Command): void {
  const keys = program.command('keys').description('manage API keys and list tokens');
  keys
    .command('create')
    .description('make a key, and its account if that is new')
    .requiredOption('--email <address>', 'the account')
    .option('--plan <plan>', `also put the account on this plan: ${PLANS.join(', ')}`, oneOf(PLANS))
    .addOption(new Option('--test', 'a test key, for the sandbox').conflicts('list'))
    .option('--list', 'a list token, for one sinkhole')
    .option('--name <name>', 'what it is for', label)
    .action(create);
  keys.command('list').description('show every key, without its secret').action(list);
  keys
    .command('rotate')
    .description('make a new key in place of one')
    .argument('<id>')
    .addOption(
      new Option('--grace <duration>', 'how long the old one still works').argParser(duration).default(DAY, '24h'),
    )
    .action(rotate);
  keys.command('revoke').description('stop a key at once').argument('<id>').action(revoke);
}

function shown({ key, secret }: IssuedKey): string[] {
  const use =
    key.kind === 'list' ? 'Add it to a list address as ?token=...' : 'Send it as "Authorization: Bearer ...".';
  return ['', `  ${secret}`, '', `It is shown only now. ${use}`];
}

async function create(options: CreateOptions, command: Command): Promise<void> {
  const kind = options.test ? 'test' : options.list ? 'list' : 'live';
  const { account, issued } = await withChange(
    command,
    ({ store, clock }) =>
      store.write(async (session) => {
        const account = await saveAccount(session, options.email, { plan: options.plan }, clock());
        return {
          account,
          issued: await issueKey(session, { accountId: account.id, kind, name: options.name ?? '' }, clock()),
        };
      }),
    (made) => `${made.issued.key.id} (${kind}) for ${made.account.email}, on ${made.account.plan}`,
  );
  const { email, plan, suspended } = account;
  print(command, { id: issued.key.id, key: issued.secret, kind, name: issued.key.name, email, plan }, [
    `Made the ${kind === 'list' ? 'list token' : `${kind} key`} ${issued.key.id} for ${email} (${plan}${suspended ? ', suspended' : ''}):`,
    ...shown(issued),
  ]);
}

async function list(_options: unknown, command: Command): Promise<void> {
  const keys = (await withLedger(command, ({ store }) => allKeys(store))).map((key) => ({
    ...keyRecord(key, Date.now()),
    email: key.email,
  }));
  const rows = keys.map((key) => {
    const status = key.status === 'active' && key.expires_at ? `until ${key.expires_at}` : key.status;
    return [key.id, key.email, key.hint, key.name || null, status, key.last_used_at];
  });
  print(command, keys, table(['id', 'account', 'key', 'name', 'status', 'last used'], rows, 'There are no keys yet.'));
}

async function rotate(id: string, { grace }: { grace: number }, command: Command): Promise<void> {
  const rotated = await withChange(
    command,
    ({ store, clock }) => store.write((session) => rotateKey(session, id, grace, clock())),
    ({ old, key }) => `${old.id} to ${key.id}`,
  );
  const { key, old, secret } = rotated;
  print(command, { id: key.id, key: secret, old_id: old.id, old_expires_at: isoTime(old.expiresAt) }, [
    `Made ${key.id} in place of ${old.id}, which works until ${isoTime(old.expiresAt)}:`,
    ...shown(rotated),
  ]);
}

async function revoke(id: string, _options: unknown, command: Command): Promise<void> {
  const key = await withChange(
    command,
    ({ store, clock }) => store.write((session) => revokeKey(session, id, clock())),
    (revoked) => revoked.id,
  );
  print(command, { id: key.id, status: 'revoked' }, [`Revoked ${key.id}.`]);
}
