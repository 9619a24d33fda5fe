import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ApiError, Client } from '../../src/client/index.js';
import { describeError } from '../lib/api.js';
import { BASE } from '../lib/router.js';
import { Badge, Card, Copyable } from './basics.js';
import { Field, Form, Select } from './form.js';

const STREAM = '/v1/threats/feed';
const LOOKUP = '/v1/threats/lookup';
const EXAMPLES: Record<string, string> = {
  '/v1/threats/recent?limit=3': 'Recent threats',
  '/v1/threats/stats?period=24h': 'Statistics',
  [STREAM]: 'Live stream (Pro)',
  '/v1/threats/ip/203.0.113.7': 'IP reputation (Pro)',
  '/v1/threats/domain/bad.example': 'One domain',
  '/v1/threats/url?url=https://bad.example/login': 'One URL',
  [LOOKUP]: 'Bulk lookup (Pro)',
  '/v1/changes?after=CURSOR': 'Changes since a cursor (Pro)',
  '/blocklist.txt': 'Blocklist',
  '/v1/lists/adblock?limit=10': 'A list in any format',
  '/v1/sources': 'Sources and credit',
};
const LONGEST_ANSWER = 20_000;
const EVENTS_SHOWN = 50;

interface Result {
  status: string;
  ok: boolean;
  note?: string;
  text: string;
}

async function send(path: string, key: string, body: string | undefined): Promise<Result> {
  const response = await fetch(`${BASE}${path}`, {
    method: body === undefined ? 'GET' : 'POST',
    headers: key ? { authorization: `Bearer ${key}` } : {},
    body,
    cache: 'no-store',
  });
  const { status, ok, headers } = response;
  const text = await response.text();
  const shown = headers.get('content-type')?.includes('json') ? JSON.stringify(JSON.parse(text), null, 2) : text;
  const notes = ['X-RateLimit-Remaining', 'X-Reefbell-Cursor'].flatMap((name) =>
    headers.has(name) ? [`${name}: ${headers.get(name)}`] : [],
  );
  return {
    status: `${status}`,
    ok,
    note: notes.join(' · '),
    text: shown.length > LONGEST_ANSWER ? `${shown.slice(0, LONGEST_ANSWER)}…` : shown,
  };
}

async function follow(key: string, signal: AbortSignal, show: (result: Result) => void): Promise<void> {
  let lines: string[] = [];
  const update = (status: string, note?: string): void =>
    show({ status, ok: !note, note, text: lines.join('\n') || 'Waiting for the next threat…' });
  const onRetry = (error: unknown): void => update('Reconnecting', describeError(error ?? 'The stream ended'));
  try {
    for await (const { threat } of new Client({ server: BASE, key }).stream({
      signal,
      onOpen: () => update('Connected'),
      onRetry,
    })) {
      lines = [JSON.stringify(threat), ...lines.slice(0, EVENTS_SHOWN - 1)];
      update('Connected');
    }
    update('Stopped');
  } catch (error) {
    show({ status: error instanceof ApiError ? `${error.status}` : 'Failed', ok: false, text: describeError(error) });
  }
}

/** Calls the real API with a real key, so that it counts against the quota as a program's call would. */
export function TryIt({
  url,
  secret,
  onSecret,
}: {
  url: string;
  secret: string;
  onSecret(secret: string): void;
}): VNode {
  const [example, setExample] = useState(Object.keys(EXAMPLES)[0] ?? '');
  const [path, setPath] = useState(example);
  const [items, setItems] = useState('bad.example 203.0.113.7');
  const [result, setResult] = useState<Result>();
  const [stream, setStream] = useState<AbortController>();
  useEffect(() => () => stream?.abort(), [stream]);
  const isStream = path.startsWith(STREAM);
  const body = path.startsWith(LOOKUP) ? JSON.stringify({ items: items.split(/[\s,]+/).filter(Boolean) }) : undefined;

  async function submit(): Promise<void> {
    if (stream) return setStream(undefined);
    setResult(undefined);
    if (!isStream) return setResult(await send(path, secret, body));
    const following = new AbortController();
    setStream(following);
    void follow(secret, following.signal, setResult).finally(() =>
      setStream((current) => (current === following ? undefined : current)),
    );
  }
  function choose(chosen: string): void {
    setExample(chosen);
    setPath(chosen);
    setStream(undefined);
  }

  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const flags = [isStream && '-N', '-H "Authorization: Bearer $KEY"', body && `--json ${quoted(body)}`]
    .filter(Boolean)
    .join(' ');
  return (
    <Card title="Try the API">
      <Form inline submit={stream ? 'Stop' : isStream ? 'Connect' : 'Send'} onSubmit={submit}>
        <Select label="Endpoint" name="example" options={EXAMPLES} value={example} onChoose={choose} />
        <Field label="Path" value={path} pattern="/.*" onInput={(event) => setPath(event.currentTarget.value)} />
        {body && (
          <Field
            label="Names, URLs and addresses"
            value={items}
            onInput={(event) => setItems(event.currentTarget.value)}
          />
        )}
        <Field
          label="Key"
          type="password"
          autocomplete="off"
          pattern="\w+"
          required={false}
          placeholder="Paste one, or create one"
          value={secret}
          onInput={(event) => onSecret(event.currentTarget.value.trim())}
        />
      </Form>
      <Copyable label="the request as curl" text={`curl ${flags} ${quoted(url + path)}`} />
      <p role="status">
        {result && <Badge tone={result.ok ? 'good' : 'bad'}>{result.status}</Badge>}{' '}
        <span class="muted">{result?.note}</span>
      </p>
      {result && <textarea class="answer" aria-label="Answer" readOnly rows={12} value={result.text} />}
    </Card>
  );
}
