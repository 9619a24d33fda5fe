import type { TSchema } from '@sinclair/typebox';
import { AnyThreat, ErrorBody, ThreatRecord } from '../../contract/common.js';
import { groupBy } from '../../core/collections.js';
import { PLAN_LIMITS } from '../../core/plans.js';
import { templateOf, WHO_MAY_CALL } from './openapi.js';
import type { ServiceRoute } from './route.js';

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#d5dde0, #33434a); --soft: light-dark(#f1f6f7, #1b282d);
  --accent: light-dark(#00697a, #5fd0e0); background: light-dark(#fff, #101a1e); color: light-dark(#16262c, #e2ecef) }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 56rem; margin: 0 auto; padding: 1rem 1rem 4rem }
h2 { margin: 2.5rem 0 .25rem; padding-top: 1.5rem; border-top: 1px solid var(--line); font-size: 1.2rem; overflow-wrap: anywhere }
h3 { font-size: 1rem; margin: 1.25rem 0 .25rem }
summary { padding: .5rem 0; font-weight: 600; cursor: pointer }
a { color: var(--accent) }
code { font: .88em ui-monospace, monospace; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; table-layout: fixed; font-size: .92rem; overflow-wrap: break-word }
th, td { text-align: left; vertical-align: top; padding: .35rem .75rem .35rem 0; border-bottom: 1px solid var(--line) }
.note { background: var(--soft); padding: .75rem 1rem; border-left: 4px solid var(--accent) }
@media (max-width: 40rem) {
  tr { display: block; padding: .4rem 0; border-bottom: 1px solid var(--line) }
  tr:has(th) { display: none }
  td { display: block; padding: 0; border: 0 }
}`;

/** A route goes into the first group whose pattern matches its path. */
const GROUPS: [title: string, paths: RegExp][] = [
  ['For the operator', /^\/v1\/admin\//],
  ['For the people of an account', /^\/v1\/account\//],
  ['Profiles, alerts and webhooks', /^\/v1\/(profiles|alerts|webhooks|sensors)\b/],
  ['For sensors', /^\/v1\/(reports|sensor)\b/],
  ['TAXII and MISP', /^\/(taxii2|misp)\//],
  ['CrowdSec', /^\/crowdsec\//],
  ['Health', /^\/(healthz|readyz)/],
  ['Threats and lists', /^/],
];

/** Escapes text for HTML, and shows anything in backticks as code. */
function text(plain: string | undefined): string {
  const escaped = (plain ?? '').replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
  return escaped.replace(/`([^`]+)`/g, '<code>$1</code>');
}

function table(headings: string[], rows: string[][]): string {
  const row = (tag: string, cells: string[]): string =>
    `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;
  return `<table>${row('th', headings)}${rows.map((cells) => row('td', cells)).join('')}</table>`;
}

function isThreat(schema: TSchema): boolean {
  return schema.properties === ThreatRecord.properties || schema.properties === AnyThreat.properties;
}

function typeOf(schema: TSchema): string {
  if (isThreat(schema)) return '<a href="#threat">threat</a>';
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.enum) return schema.enum.map((value: string) => text(`\`${value}\``)).join(', ');
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  const range = schema.maximum === undefined ? '' : `, ${schema.minimum} to ${schema.maximum}`;
  return schema.format === 'date-time' ? 'time' : `${schema.type ?? 'anything'}${range}`;
}

function fieldsOf(schema: TSchema, prefix: string = ''): string[][] {
  if (prefix && isThreat(schema)) return [];
  if (schema.items) return fieldsOf(schema.items, prefix.replace(/\.$/, '[].'));
  if (schema.anyOf) return schema.anyOf.flatMap((option: TSchema) => fieldsOf(option, prefix));
  return Object.entries<TSchema>(schema.properties ?? {}).flatMap(([name, field]) => {
    const meaning = `${field.description ?? ''}${field.default === undefined ? '' : ` Default \`${field.default}\`.`}`;
    return [[text(`\`${prefix}${name}\``), typeOf(field), text(meaning)], ...fieldsOf(field, `${prefix}${name}.`)];
  });
}

function fields(title: string, rows: string[][]): string {
  return rows.length > 0 ? `<h3>${title}</h3>${table(['Name', 'Type', 'Meaning'], rows)}` : '';
}

/** The anchor depends only on the route's method and path, so links to it keep working when routes are added. */
function anchorOf(route: ServiceRoute): string {
  return `${route.method} ${route.path}`.toLowerCase().match(/\w+/g)?.join('-') ?? '';
}

function indexOf(routes: readonly ServiceRoute[]): string {
  const groupOf = ({ path }: ServiceRoute): string => GROUPS.find(([, paths]) => paths.test(path))?.[0] ?? '';
  const row = (route: ServiceRoute): string[] => [
    `<a href="#${anchorOf(route)}"><code>${route.method} ${text(templateOf(route)).replace(/(?<=.)\//g, '/<wbr>')}</code></a>`,
    text(route.summary),
    WHO_MAY_CALL[route.access],
  ];
  return [...groupBy(routes, groupOf)]
    .map(
      ([title, own], at) => `<details${at === 0 ? ' open' : ''}><summary>${title} (${own.length})</summary>
      ${table(['Endpoint', 'Gives', 'Who'], own.map(row))}</details>`,
    )
    .join('');
}

function section(route: ServiceRoute): string {
  const { response } = route;
  const inPath = Object.entries(route.params ?? {}).map(([name, meaning]) => [
    text(`\`${name}\``),
    'in the path',
    text(meaning),
  ]);
  return `<h2 id="${anchorOf(route)}">${route.method} ${text(templateOf(route))}</h2>
    <p>${text(route.summary)}. ${text(route.description)}</p>
    <p>Who: ${WHO_MAY_CALL[route.access]}.</p>
    ${fields('Parameters', [...inPath, ...fieldsOf(route.query)])}
    ${fields('Body', typeof route.body === 'object' ? fieldsOf(route.body) : [])}
    ${typeof response === 'string' ? `<p>${text(`Answers \`${response}\`.`)}</p>` : fields('Answer', fieldsOf(response))}`;
}

/** Renders the API reference as one page, with no scripts and no external resources. */
export function docsPage(routes: readonly ServiceRoute[], isDemo: boolean): string {
  const { free, pro } = PLAN_LIMITS;
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
    <title>Reefbell API</title><link rel="icon" href="data:,"><style>${STYLE}</style><main><p><a href="./">Dashboard</a></p><h1>Reefbell API</h1>
    ${isDemo ? '<p class="note">This is a demo. Every threat here is made up, and nothing is stored.</p>' : ''}
    <p>${text(`Send a key as \`Authorization: Bearer <key>\`. A key that starts \`sk_live_\` reads real data on its account's
      plan, and one that starts \`sk_test_\` opens every endpoint on a sandbox of made-up threats. Free, and callers with
      no key, have ${free.perMinute} requests a minute and ${free.perDay} a day; Pro has ${pro.perMinute} and
      ${pro.perDay?.toLocaleString('en-US')}. The \`X-RateLimit-*\` headers say what is left.`)}
    The same in <a href="openapi.json">OpenAPI</a>.</p>
    ${indexOf(routes)}
    ${routes.map(section).join('')}
    <h2 id="threat">The threat record</h2>${fields('Fields', fieldsOf(AnyThreat))}
    <h2>Errors</h2>${fields('Fields', fieldsOf(ErrorBody))}</main></html>`;
}
