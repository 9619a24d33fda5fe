import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { nginxArguments } from '../../harness/configs.js';
import { freePort } from '../../harness/ports.js';
import { program } from '../../harness/programs.js';
import { has, newDirectory, start, until } from '../harness.js';

const NCHAN = '/usr/lib/nginx/modules/ngx_nchan_module.so';

export interface Peer {
  url: string;
  child: ChildProcess;
}

/** One worker, as Reefbell has one thread. */
async function nginx(server: string, main: string = ''): Promise<Peer | undefined> {
  if (!has('nginx', 'apt-get install nginx-light')) return undefined;
  const port = await freePort();
  const child = start(
    program('nginx'),
    nginxArguments(newDirectory(), port, server, `${main} worker_rlimit_nofile 16000;`),
    'ignore',
  );
  await until(() => fetch(`http://127.0.0.1:${port}/none`));
  return { url: `http://127.0.0.1:${port}`, child };
}

export function staticNginx(root: string): Promise<Peer | undefined> {
  return nginx(`root ${root}; sendfile on; tcp_nopush on; gzip_static on;`);
}

export async function nchan(): Promise<Peer | undefined> {
  if (!existsSync(NCHAN)) return void console.log('  Skipping nchan: apt-get install libnginx-mod-nchan');
  const subscriber =
    'location /sub { nchan_subscriber eventsource; nchan_subscriber_first_message newest; nchan_channel_id c; }';
  return nginx(`${subscriber} location /pub { nchan_publisher; nchan_channel_id c; }`, `load_module ${NCHAN};`);
}
