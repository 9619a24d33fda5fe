import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Type } from '@sinclair/typebox';
import { checkObject, parseTime } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { AgentAlert, AgentLogin } from '../../../contract/crowdsec.js';
import { LARGEST_BODY, type WireReport } from '../../../contract/reports.js';
import { HOUR, isoTime } from '../../../core/time.js';
import { recordHeartbeat } from '../../../operations/sensors.js';
import { readBody, readJson } from '../body.js';
import { admit } from '../gate.js';
import { Refusal } from '../refusal.js';
import type { Request } from '../request.js';
import type { Answer, Route, ServiceRoute } from '../route.js';
import { JSON_TYPE } from '../route.js';
import { deliverBatch } from './reports.js';

const LARGEST_LOGIN = 2 ** 18;
/** Matches the CrowdSec scenarios that detect crawling or scanning. Any other scenario is treated as an attack. */
const CRAWLING = /crawl|probing|bad-user-agent|scan/i;
const COMMON = { query: NoQuery, response: 'application/json' } as const;

/** Newer agents compress a large body. */
async function readAgentBody(request: Request, limit: number): Promise<unknown> {
  if (request.headers['content-encoding'] !== 'gzip') return readJson(request, limit);
  const body = await readBody(request, limit);
  try {
    return JSON.parse((await promisify(gunzip)(body, { maxOutputLength: limit })).toString());
  } catch {
    throw new Refusal(400, `The body must be gzipped JSON, of ${limit / 2 ** 20} MB at most when it is unpacked`);
  }
}

function reportsOf({ scenario, simulated, stop_at, source }: AgentAlert): WireReport[] {
  if (simulated || source.scope.toLowerCase() !== 'ip') return [];
  // A manual ban has its message in `scenario`, and that may name a machine or a person. So only a real scenario's
  // name, such as `crowdsecurity/ssh-bf`, becomes a tag.
  const tags = /^[\w.-]+\/[\w.-]+$/.test(scenario) ? [scenario] : undefined;
  const type = CRAWLING.test(scenario) && !/cve/i.test(scenario) ? 'crawler' : 'exploit';
  const seen_at = stop_at && parseTime(stop_at) ? stop_at : undefined;
  return [{ ips: [source.value], type, tags, seen_at, reason: `CrowdSec: ${scenario}` }];
}

export const agentLogin: ServiceRoute<typeof NoQuery> = {
  ...COMMON,
  method: 'POST',
  isReadOnly: true,
  access: 'open',
  path: '/crowdsec/v1/watchers/login',
  summary: "Signs a CrowdSec agent in, with a sensor's token as its password",
  body: AgentLogin,
  async handle({ request, response }, services): Promise<string> {
    const { password } = checkObject(AgentLogin, await readAgentBody(request, LARGEST_LOGIN), 'The body');
    request.headers.authorization = `Bearer ${password}`;
    await admit(request, response, 'sensor', services);
    return JSON.stringify({ code: 200, expire: isoTime(services.clock() + HOUR), token: password });
  },
};

export const agentAlerts: ServiceRoute<typeof NoQuery> = {
  ...COMMON,
  method: 'POST',
  access: 'sensor',
  path: '/crowdsec/v1/alerts',
  summary: "Takes a CrowdSec agent's alerts as its sensor's reports",
  body: Type.Array(AgentAlert),
  async handle(call, services): Promise<Answer> {
    const alerts = await readAgentBody(call.request, LARGEST_BODY);
    if (!Array.isArray(alerts)) throw new Refusal(400, 'The body must be a list of alerts');
    const reports = alerts.flatMap((alert) => reportsOf(checkObject(AgentAlert, alert, 'An alert')));
    // An agent that gets no answer sends the same alerts again. Using their hash as the batch's id makes that harmless.
    await deliverBatch({ batch_id: hash('sha256', JSON.stringify(alerts)), reports }, call, services);
    return { status: 201, type: JSON_TYPE, body: JSON.stringify(alerts.map((_, at) => `${at + 1}`)) };
  },
};

export const agentHeartbeat: ServiceRoute<typeof NoQuery> = {
  ...COMMON,
  method: 'GET',
  access: 'sensor',
  path: '/crowdsec/v1/heartbeat',
  summary: "A CrowdSec agent's sign of life",
  async handle({ credential }, services): Promise<string> {
    await recordHeartbeat(services.ingest, credential?.id ?? '');
    return 'null';
  },
};

export const agentAllowlists: Route<typeof NoQuery> = {
  ...COMMON,
  method: 'GET',
  access: 'sensor',
  path: '/crowdsec/v1/allowlists',
  summary: "An empty list, since the operator's allows are applied here and not by the agent",
  handle: () => '[]',
};
