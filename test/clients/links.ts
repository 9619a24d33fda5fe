import { stepsForClient } from '../../src/contract/client-set-up.js';
import { reefbell } from '../support/command.js';
import { host } from '../support/host.js';
import { tempFile } from '../support/temp.js';

/** The one that each test takes off the list again. */
export const WITHDRAWN = 'http://drive.google.com/uc?export=download&id=1Bx9Qm2Lk7Zr4Tn8Vw3Yd6Hs';

/** The last three are mistakes, which must block nobody. */
export const REPORTED = [
  WITHDRAWN,
  'https://github.com/evil-user/tool/raw/main/set%20up.exe',
  'https://github.com/evil-user/',
  'https://bit.ly/3xYz9Ab',
  'http://203.0.113.9:8080/bin.sh',
  'https://small.test/kit/',
  'https://odd.test/a(1)+b.php?x=$y|z',
  'https://drive.google.com/uc',
  'https://github.com/login',
  'https://github.com/',
];

export const BLOCKED = [
  WITHDRAWN,
  'http://github.com/evil-user/tool/raw/main/set%20up.exe',
  'http://bit.ly/3xYz9Ab',
  'http://203.0.113.9:8080/bin.sh',
  'http://small.test/kit/page.html?user=1',
  'http://odd.test/a(1)+b.php?x=$y|z',
];

export const OPEN = [
  'http://drive.google.com/uc',
  'http://drive.google.com/uc?export=download&id=1Another2Person3File4Id5',
  'http://drive.google.com/uc?export=download&id=1Bx9Qm2Lk7Zr4Tn8Vw3Yd6HsLonger',
  'http://github.com/',
  'http://github.com/login',
  'http://github.com/torvalds/linux',
  'http://github.com/evil-user-not/tool',
  'http://bit.ly/3xyz9ab',
  'http://bit.ly/3xYz9AbC',
  'http://203.0.113.99:8080/bin.sh',
  'http://good.test/bit.ly/3xYz9Ab',
];

/** A machine on which a service lists those links, and the lines that the profile's page gives for one client. */
export async function siteFor(client) {
  const [machine, cli] = [await host(), reefbell()];
  await cli.json('import', tempFile(REPORTED.join('\n')), '--type', 'malware');
  const { url } = await machine.serve(cli.data);
  const { token } = await cli.json('profiles', 'add', 'office');
  const steps = stepsForClient(client, token, url).map(({ lines }) => lines);
  return { ...machine, cli, url, steps, withdraw: () => cli.json('allow', WITHDRAWN) };
}

/** Those of the links that a client blocks, asked one by one. */
export async function blockedBy(isBlocked) {
  const blocked = [];
  for (const link of [...BLOCKED, ...OPEN]) if (await isBlocked(link)) blocked.push(link);
  return blocked;
}
