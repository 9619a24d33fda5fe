import { nginxArguments } from '../../harness/configs.js';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { launch } from './command.js';
import { tempDir } from './temp.js';
import { eventually } from './world.js';

/** A real nginx on loopback, with nothing but `proxy_pass`. */
export async function nginx(upstream) {
  const port = await freePort();
  launch(programPath('nginx'), nginxArguments(tempDir(), port, `location / { proxy_pass ${upstream}; }`));
  const url = `http://127.0.0.1:${port}`;
  await eventually(async () => (await fetch(`${url}/healthz`)).status).toBe(200);
  return url;
}
