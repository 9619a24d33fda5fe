import { expect } from 'vitest';

const RANKS = [undefined, 'viewer', 'technician', 'owner'];
const rank = (role) => RANKS.indexOf(role);

/** The rules of access in their plainest form. Each action is done to the real service, and then to this model. */
export class AccessModel {
  /** By address: `operator`, `internal`, `suspended`, and `unproven` for an address that only signed up. */
  people = {};
  /** Keys, profiles, sensors and webhooks by number. `secret` is the number of the credential that opens the item. */
  items = {};
  /** Each role by account and person, besides every person's being the owner of their own account. */
  members = {};
  /** Each customer's provider. */
  providers = {};
  /** By name: its `source` and its `tlp`. */
  names = {};
  internalSources = new Set();

  // A rollback doesn't undo these.
  credentials = [];
  allNames = [];
  wasPublicFor = {};

  isInternal = (email) => this.people[email].operator || this.people[email].internal;

  customersOf = (email) => Object.keys(this.providers).filter((customer) => this.providers[customer] === email);

  roleOf(person, email, isDormant = false) {
    if (this.people[email].suspended && !isDormant) return undefined;
    const teams = [email, this.providers[email]].filter(Boolean);
    return RANKS[Math.max(...teams.map((team) => rank(team === person ? 'owner' : this.members[`${team} ${person}`])))];
  }

  operatorRoleOf = (person, isDormant = false) =>
    RANKS[
      Math.max(
        0,
        ...Object.keys(this.people)
          .filter((email) => this.people[email].operator)
          .map((email) => rank(this.roleOf(person, email, isDormant))),
      )
    ];

  /** Makes a change, and ends what anyone made in a role that the change took from them. `gone` has lost every role. */
  withDepartures(change, gone = undefined) {
    // A role can also be lost in an account that is suspended.
    const ranksFor = ({ maker, madeAs, holder }) =>
      [false, true].map((isDormant) =>
        rank(madeAs === 'operator' ? this.operatorRoleOf(maker, isDormant) : this.roleOf(maker, holder, isDormant)),
      );
    const made = Object.values(this.items).filter(({ madeAs }) => madeAs);
    const before = made.map(ranksFor);
    change();
    for (const [index, item] of made.entries()) {
      const needed = rank(item.madeAs === 'operator' ? 'owner' : item.madeAs);
      const isLost = ranksFor(item).some((has, view) => has < before[index][view] && has < needed);
      if (item.maker !== gone && !isLost) continue;
      if (/key|webhook/.test(item.kind)) item.hasEnded = true;
      else if (this.isInternal(item.holder)) item.secret = undefined;
    }
    if (gone) this.endManageKeys(gone);
  }

  endManageKeys(person) {
    for (const item of this.itemsOf(person)) item.hasEnded ||= item.kind === 'manage';
  }

  async enlist(world, { email, person, role }) {
    const key = `${email} ${person}`;
    if (!this.people[email] || !this.people[person] || email === person || role === this.members[key]) return;
    if (role && !this.members[key] && this.people[person].unproven && this.isInternal(email))
      return expect(world.run('members add', { email, person, role })).rejects.toThrow(/without proving/);
    await world.run(`members ${!role ? 'remove' : this.members[key] ? 'set' : 'add'}`, { email, person, role });
    this.withDepartures(() => Object.assign(this.members, { [key]: role }));
    if (!role) this.endManageKeys(person);
  }

  /** Links an account to a provider, or unlinks it if it has one. */
  async provide(world, { email, provider }) {
    if (!this.people[email] || !this.people[provider]) return;
    const isLinked = Boolean(this.providers[email]);
    const isRefused =
      email === provider ||
      this.providers[provider] ||
      this.customersOf(email).length > 0 ||
      this.people[email].operator ||
      (this.isInternal(email) && !this.isInternal(provider));
    if (this.people[provider].suspended) return;
    const linking = world.run('accounts set', { email, provider: isLinked ? 'none' : provider });
    expect(
      await linking.then(
        () => false,
        () => true,
      ),
    ).toBe(Boolean(!isLinked && isRefused));
    if (isLinked || !isRefused)
      this.withDepartures(() => Object.assign(this.providers, { [email]: isLinked ? undefined : provider }));
  }

  listOf(email) {
    const isPublic = ({ source, tlp }) => !tlp && !this.internalSources.has(source);
    const isListed = ([, entry]) => entry.tlp !== 'red' && (isPublic(entry) || (email && this.isInternal(email)));
    return Object.entries(this.names)
      .filter(isListed)
      .map(([name]) => name)
      .sort();
  }

  /** An account may be told that a name has left the list, if the name was listed for its audience in its lifetime. */
  mayKnow(email, name) {
    return (
      this.wasPublicFor[email].public.has(name) ||
      (this.isInternal(email) && this.wasPublicFor[email].internal.has(name))
    );
  }

  noteWhatIsPublic() {
    for (const email in this.people) {
      for (const name of this.listOf(undefined)) this.wasPublicFor[email].public.add(name);
      for (const name in this.names) if (this.names[name].tlp !== 'red') this.wasPublicFor[email].internal.add(name);
    }
  }

  works({ item, number, holder }) {
    const own = this.items[item];
    return own?.secret === number && !own.hasEnded && !this.people[holder].suspended;
  }

  async signUp(world, { email }) {
    if (this.people[email]) return;
    await world.signUp(email);
    this.join(email, true);
  }

  async invite(world, { email, operator }) {
    if (this.people[email]?.suspended || (operator && this.providers[email] && !this.people[email].unproven)) return;
    await world.invite(email, operator);
    const person = this.people[email] ?? this.join(email, false);
    const team = Object.keys(this.members).filter((key) => this.members[key] && key.startsWith(email));
    const holdings = [...this.itemsOf(email), ...team, ...this.customersOf(email), this.providers[email]];
    if (operator && person.unproven) {
      for (const item of this.itemsOf(email)) item.hasEnded = true;
      this.withDepartures(() => {
        for (const key of team) this.members[key] = undefined;
        for (const customer of [email, ...this.customersOf(email)]) this.providers[customer] = undefined;
      }, email);
    }
    person.unproven &&= holdings.some(Boolean);
    if (operator) Object.assign(person, { operator, unproven: false });
  }

  async make(world, { email, kind, by = email }) {
    const person = this.people[email];
    const alike = this.itemsOf(email).filter((item) => item.kind === kind && !item.hasEnded);
    if (!person || person.suspended || alike.length > 0 || !this.people[by] || this.people[by].suspended) return;
    const role = this.roleOf(by, email);
    if (kind !== 'manage' && rank(role) < rank(/key|webhook/.test(kind) ? 'owner' : 'technician'))
      return expect(world.make(kind, email, 'refused', by)).rejects.toThrow(/no account|This needs/);
    const item = this.credentials.length;
    const made = await world.make(kind, email, `item ${item}`, by);
    const madeAs = person.operator && role === 'owner' ? 'operator' : role;
    this.items[item] = { kind, holder: email, maker: by, madeAs: kind === 'manage' ? undefined : madeAs };
    this.issue(item, made);
  }

  async toggle(world, { email, field }) {
    const person = this.people[email];
    // An address that is not proven becomes an operator by invitation, and an operator's audience is always internal.
    if (!person || (field === 'operator' && person.unproven) || (field === 'internal' && person.operator)) return;
    const [provider, customers] = [this.providers[email], this.customersOf(email)];
    // A suspended provider's customers are on Free, where most of the outputs that this model reads are closed.
    if (field === 'suspended' && customers.length > 0) return;
    const isOn = !person[field];
    const isRefused =
      (field === 'operator' && provider) ||
      (field === 'internal' && (isOn ? provider && !this.isInternal(provider) : customers.some(this.isInternal)));
    if (isRefused) return expect(world.set(email, field, isOn)).rejects.toThrow(/provider/);
    await world.set(email, field, isOn);
    this.withDepartures(
      () => {
        person[field] = isOn;
        if (field === 'operator' && !isOn) person.internal = false;
        if (!this.isInternal(email)) for (const customer of customers) this.people[customer].internal = false;
      },
      field === 'suspended' && isOn ? email : undefined,
    );
  }

  async rotate(world, { index }) {
    const live = Object.entries(this.items).filter(([, { kind, hasEnded }]) => kind !== 'webhook' && !hasEnded);
    const [number, item] = live[index % live.length] ?? [];
    if (!item) return;
    this.issue(Number(number), await world.rotate(item.kind === 'manage' ? 'key' : item.kind, item.id));
    // The command line has made the new secret. A profile's maker can always read its secret, so that maker stays.
    if (item.kind !== 'profile') item.madeAs = undefined;
  }

  async list(world, { source, tlp }) {
    const name = `n${this.allNames.length}.test`;
    await world.import(source, name, tlp);
    this.allNames.push(name);
    this.names[name] = { source, tlp };
    return name;
  }

  async narrow(world, { source }) {
    if (!Object.values(this.names).some((entry) => entry.source === source)) return;
    await world.narrow(source);
    this.internalSources.add(source);
  }

  async mark(world, { index, tlp }) {
    const open = Object.entries(this.names).filter(([, entry]) => entry.tlp !== 'red');
    const [name, entry] = open[index % open.length] ?? [];
    if (!entry) return;
    await world.import(entry.source, name, tlp);
    entry.tlp = tlp;
  }

  /** A restore brings back the backup, less whatever has been restricted since. */
  async backUpOrRestore(world) {
    const { backup } = this;
    this.backup = backup ? undefined : this.snapshot();
    if (!backup) return world.backUp();
    await world.restore();
    for (const [email, person] of Object.entries(backup.people)) {
      const later = this.people[email];
      person.suspended ||= later.suspended;
      if (person.operator && !later.operator) Object.assign(person, { operator: false, internal: later.internal });
      else if (!this.isInternal(email)) person.internal = false;
    }
    for (const [key, role] of Object.entries(backup.members))
      backup.members[key] = RANKS[Math.min(rank(role), rank(this.members[key]))];
    for (const email in backup.providers)
      if (backup.providers[email] !== this.providers[email]) backup.providers[email] = undefined;
    for (const [number, item] of Object.entries(backup.items)) {
      const later = this.items[number];
      Object.assign(item, later, { hasEnded: item.hasEnded || later.hasEnded });
    }
    const sources = Object.values(backup.names).map(({ source }) => source);
    for (const source of sources) if (this.internalSources.has(source)) backup.internalSources.add(source);
    for (const name in backup.names) backup.names[name] = this.names[name];
    Object.assign(this, backup);
  }

  /** A folder that is put back knows nothing of what came after it. */
  async copyOrPutBack(world) {
    const { copy } = this;
    this.copy = copy ? undefined : this.snapshot();
    if (!copy) return world.copyFolder();
    await world.putFolderBack();
    Object.assign(this, copy, { backup: undefined });
  }

  snapshot() {
    const { people, members, providers, items, names, internalSources } = this;
    return structuredClone({ people, members, providers, items, names, internalSources });
  }

  itemsOf = (email) => Object.values(this.items).filter(({ holder }) => holder === email);

  join(email, unproven) {
    this.wasPublicFor[email] ??= { public: new Set(), internal: new Set() };
    this.people[email] = { operator: false, internal: false, suspended: false, unproven };
    return this.people[email];
  }

  issue(item, made) {
    const [number, { kind, holder }] = [this.credentials.length, this.items[item]];
    Object.assign(this.items[item], { secret: number, id: made.id });
    this.credentials.push({ ...made, item, number, kind, holder, entitled: new Set() });
  }
}
