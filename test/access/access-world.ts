import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { principalOf } from '../../src/core/principal.js';
import { MINUTE } from '../../src/core/time.js';
import { createIngest } from '../../src/ingest/ingest.js';
import { importList } from '../../src/operations/import.js';
import { restoreKeeping } from '../../src/operations/restore/restore-keeping.js';
import { allAccounts, findAccount } from '../../src/store/accounts.js';
import { backUp } from '../../src/store/backup/backup.js';
import { checkBackup } from '../../src/store/backup/restore.js';
import { migrate } from '../../src/store/migrate.js';
import { openStore } from '../../src/store/open.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { operate } from '../support/operate.js';
import { call, DEFAULT_SETTINGS, node, subscribe } from '../support/service.js';
import { COLLECTION } from '../support/sharing.js';
import { tempDir } from '../support/temp.js';
import { transfer } from '../support/transfer.js';
import { START, withList } from '../support/world.js';
import { endpoint, OUTSIDE } from '../webhooks/endpoint.js';

/** A real service whose data folder can be copied and put back, and the clients that read from it. */
export class AccessWorld {
  now = START;
  data = join(tempDir(), 'data');
  spare = tempDir();
  sensorOwners = {};
  calls = 0;
  clock = () => this.now;
  url = () => this.server.url;
  dnsPort = () => this.port;

  static async start() {
    const world = new AccessWorld();
    await world.open();
    onTestFinished(() => world.stop());
    // The service must always have an operator, whoever else loses the role.
    await world.invite('first@example.org', true);
    return world;
  }

  async open(beforeServing = async () => undefined) {
    this.now += MINUTE;
    this.store = await openStore({ data: this.data });
    await migrate(this.store, { upgrade: false, now: this.now });
    await beforeServing();
    this.ingest = createIngest(this.store, this.clock);
    this.port = await freePort();
    const settings = {
      ...DEFAULT_SETTINGS,
      trustProxy: ['127.0.0.1/32'],
      data: this.data,
      dns: `127.0.0.1:${this.port}`,
    };
    this.server = await node(this.store, settings, this.clock);
  }

  async stop() {
    const { server, store } = this;
    this.server = undefined;
    await server?.stop().then(() => store.close());
  }

  async run(name, input, principal = undefined) {
    this.now += MINUTE;
    return operate(this, name, input, principal).finally(() => this.server.showWrites());
  }

  async signUp(email) {
    await member(this, email);
    await this.run('accounts set', { email, plan: 'enterprise' });
  }

  async invite(email, operator) {
    const { link } = await this.run('accounts invite', { email, operator });
    await visitor(this).ok('POST /app/invite/accept', { token: link.split('#')[1], password: PASSWORD });
    await this.run('accounts set', { email, plan: 'enterprise' });
  }

  set(email, field, isOn) {
    const changes = {
      operator: { operator: isOn },
      internal: { audience: isOn ? 'internal' : 'public' },
      suspended: { [isOn ? 'suspend' : 'resume']: true },
    };
    return this.run('accounts set', { email, ...changes[field] });
  }

  /** An account that loses its provider goes to Free, where most of what `read` asks for is closed. */
  async keepPlansPaid() {
    for (const { email, plan } of await allAccounts(this.store))
      if (plan === 'free') await this.run('accounts set', { email, plan: 'enterprise' });
  }

  async make(kind, email, name, by) {
    const person = await findAccount(this.store, by);
    const run = (operation, input) => this.run(operation, { email, ...input }, principalOf(person, 'dashboard'));
    if (kind === 'manage') return this.run('keys create', { email, name, manage: true });
    if (kind === 'key') return run('keys create', { name });
    if (kind === 'profile') return run('profiles add', { name });
    if (kind === 'webhook') {
      const hook = await endpoint(OUTSIDE);
      return { ...(await run('webhooks add', { url: hook.url })), hook };
    }
    const sensor = await run('sensors add', { name, pending: true });
    this.sensorOwners[sensor.id] = email;
    await this.run('sensors approve', { id: sensor.id });
    return sensor;
  }

  rotate(kind, id) {
    return this.run(`${kind}s rotate`, kind === 'sensor' ? { id } : { id, grace: '0' });
  }

  async import(source, name, tlp) {
    this.now += MINUTE;
    await withList(`domain,tlp\n${name},${tlp}`, (reading) =>
      importList(this.ingest, reading, { source, type: 'botnet' }),
    );
    await this.server.showWrites();
  }

  narrow(name) {
    return this.run('sources set', { name, audience: 'internal' });
  }

  async backUp() {
    rmSync(join(this.spare, 'backup'), { force: true });
    await backUp(this.store, join(this.spare, 'backup'), this.now);
  }

  async restore() {
    await this.stop();
    const backup = await checkBackup(join(this.spare, 'backup'));
    await this.open(() => restoreKeeping(this.store, backup, { clock: this.clock }));
  }

  copyFolder = () => this.replaceFolder(join(this.spare, 'copy'), this.data);
  putFolderBack = () => this.replaceFolder(this.data, join(this.spare, 'copy'));

  async replaceFolder(to, from) {
    await this.stop();
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true });
    await this.open();
  }

  /** What a manage key shows: each profile with the names that it blocks, and the alerts. Nothing if the key is refused. */
  async readAsPerson({ key }, allNames) {
    const headers = { 'x-forwarded-for': `10.0.${++this.calls >> 8}.${this.calls & 255}` };
    const get = (path) => call(`${this.url()}/v1/account${path}`, key, { headers });
    const { status, body } = await get('/profiles');
    if (status === 401) return undefined;
    const profiles = [];
    for (const { id, resolver_id } of body.data) {
      const answers = await Promise.all(allNames.map((name) => get(`/profiles/${id}/explanations/${name}`)));
      const blocked = allNames.filter((_, index) => answers[index].body.blocked).sort();
      profiles.push({ id, blocked, showsSecrets: resolver_id !== undefined });
    }
    return { profiles, alerts: (await get('/alerts/by-urgency?limit=1000')).body.data };
  }

  /** `lists` must each be the caller's whole list, or nothing if the caller is refused. `others` may hold less. */
  async read(credential, allNames) {
    const secret = credential.key ?? credential.token;
    const get = async (path, init = {}) => {
      // A refused key is counted as a caller with no key, who may ask only five times a minute.
      const headers = { 'x-forwarded-for': `10.0.${++this.calls >> 8}.${this.calls & 255}` };
      const answer = await call(this.url() + path, secret, { ...init, headers });
      if (![200, 202, 401, 403, 410].includes(answer.status)) throw new Error(`${path}: ${answer.text}`);
      return answer.status < 300 ? answer : undefined;
    };
    const list = await get(credential.kind === 'sensor' ? '/v1/sensor/list' : '/blocklist.txt');
    const found = { lists: { list: list?.text }, others: {}, alertOwners: [] };
    if (list) {
      // A client that goes by the date alone, as Pi-hole does, takes only a list that is dated later than its own.
      const modified = Date.parse(list.headers['last-modified']);
      if (!(modified <= credential.modified)) Object.assign(credential, { modified, download: list.text });
      found.lists.download = credential.download;
    }
    if (credential.kind === 'profile') await this.followZone(credential, found);
    else await this.followChanges(credential, list, get, found);
    if (credential.kind === 'sensor') {
      const hits = allNames.map((domain) => ({ domain, outcome: 'reached', count: 1 }));
      found.others.receipt =
        (await get('/v1/reports', { method: 'POST', body: JSON.stringify({ batch_id: `${this.calls}`, hits }) }))
          ?.text ?? '';
    }
    if (credential.kind !== 'key') return found;

    found.lists.export = (await get('/v1/export'))?.text;
    const events = Object.keys((await get('/misp/manifest.json'))?.body ?? {}).map((uuid) => `/misp/${uuid}.json`);
    for (const path of [`${COLLECTION}objects/`, '/v1/threats/search?status=any', '/v1/threats/recent', ...events])
      found.others[path] = (await get(path))?.text ?? '';
    found.others.alerts = (await get('/v1/alerts?limit=1000'))?.body.data ?? [];
    found.alertOwners = found.others.alerts.map(({ sensor }) => this.sensorOwners[sensor]);
    credential.streams ??= [];
    if (list && (credential.streams.at(-1)?.ended ?? true))
      credential.streams.push(
        await subscribe(`${this.url()}/v1/threats/feed?events=all`, secret, { 'last-event-id': this.firstCursor }),
      );
    return found;
  }

  pushedTo({ hook, streams = [] }) {
    return [hook?.got, streams.map(({ text }) => text)];
  }

  /** Keeps a copy by `/v1/changes`, and also tries the first cursor that anyone was ever given. */
  async followChanges(credential, list, get, { lists, others }) {
    const cursor = list?.headers['x-reefbell-cursor'];
    this.firstCursor ??= cursor;
    if (this.firstCursor)
      others.oldChanges = (await get(`/v1/changes?updates=true&after=${this.firstCursor}`))?.text ?? '';
    const page = credential.cursor && (await get(`/v1/changes?after=${credential.cursor}`));
    others.changes = page?.text ?? '';
    if (page) {
      for (const { action, threat } of page.body.data)
        credential.copy[action === 'removed' ? 'delete' : 'add'](threat.domain);
      credential.cursor = page.body.next;
    } else if (list) Object.assign(credential, { cursor, copy: new Set(list.text.split('\n')) });
    lists.changes = page || list ? [...credential.copy] : undefined;
  }

  /** Keeps a copy as a secondary does, which ignores a serial that is not newer than its own. */
  async followZone(credential, { lists, others }) {
    const got = await transfer(this, credential, credential.held);
    others.transfer = got;
    this.firstSerial ??= got.serial;
    others.oldTransfer = await transfer(this, credential, this.firstSerial);
    lists.zone = undefined;
    if (got.isRefused) return;
    if (credential.held === undefined || got.serial > credential.held) {
      const kept = got.isWhole ? [] : credential.copy.filter((name) => !got.removed.includes(name));
      Object.assign(credential, { held: got.serial, copy: [...kept, ...got.added] });
    }
    lists.zone = credential.copy;
  }
}
