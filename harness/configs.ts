import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Arguments for a dnsmasq on loopback with no upstream. It answers every name under .test by itself, with 192.0.2.1. */
export function dnsmasqArguments(port: number): string[] {
  const alone = [
    '--no-daemon',
    '--conf-file=/dev/null',
    '--no-resolv',
    '--no-hosts',
    '--bind-interfaces',
    '--listen-address=127.0.0.1',
  ];
  return [...alone, `--port=${port}`, '--address=/test/192.0.2.1'];
}

/** Arguments for an nginx on loopback that writes nowhere but in `dir`. */
export function nginxArguments(
  dir: string,
  port: number,
  server: string,
  main: string = 'master_process off;',
): string[] {
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${dir}/${name};`);
  const http = `http { access_log off; ${paths.join(' ')} server { listen 127.0.0.1:${port} backlog=4096; ${server} } }`;
  writeFileSync(
    join(dir, 'nginx.conf'),
    `${main} daemon off; pid ${dir}/pid; events { worker_connections 15000; } ${http}`,
  );
  return ['-e', 'stderr', '-c', join(dir, 'nginx.conf')];
}
