import type { VNode } from 'preact';
import { Card, Copyable } from './basics.js';

const WAYS = [
  ['TAXII 2.1; add root/ for the API root', '/taxii2/'],
  ['A MISP feed', '/misp'],
  ['Every threat, as jsonl, csv or stix', '/v1/export?format=jsonl'],
] as const;

export function Follow({ url }: { url: string }): VNode {
  return (
    <Card title="Follow this service">
      <p class="muted">
        With a live key on a paid plan, or a test key, as the Bearer token. TAXII and MISP also take it as the password.
      </p>
      <dl class="addresses">
        {WAYS.map(([words, path]) => (
          <div key={path}>
            <dt>{words}</dt>
            <dd>
              <Copyable label={`the address ${path}`} text={url + path} />
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
