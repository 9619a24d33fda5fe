import { call } from './service.js';

/** Has a sensor report some names. The first is the batch's id. */
export function report(url, token, domains, more = {}) {
  const reports = domains.map((domain, index) => ({ domain, type: 'botnet', ips: [`203.0.113.${index % 200}`] }));
  return call(`${url}/v1/reports`, token, {
    method: 'POST',
    body: JSON.stringify({ batch_id: domains[0], reports, ...more }),
  });
}

export async function sensorToken(cli) {
  return (await cli.json('sensors', 'add', 'site', '--hourly-listings', '10000000')).token;
}

/** A line of Suricata's that makes a sensor report a name. */
export function alertLine(name) {
  const alert = { signature: 'ET MALWARE X', category: 'A Network Trojan was detected' };
  return `${JSON.stringify({ event_type: 'alert', src_ip: '10.0.0.5', dest_ip: '203.0.113.7', alert, tls: { sni: name } })}\n`;
}
