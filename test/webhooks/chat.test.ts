import { expect, test } from 'vitest';
import { usualStyle } from '../../src/core/webhook.js';
import { chatBody } from '../../src/operations/webhooks/chat.js';
import { operate } from '../support/operate.js';
import { world } from '../support/world.js';
import { endpoint } from './endpoint.js';

const HOSTILE = '@everyone <@1> **bold** [x](http://x.test) {{DATE(2026)}}';

test('Discord gets escaped text with no mentions or previews, within its limit', () => {
  expect(JSON.parse(chatBody('discord', [HOSTILE]))).toEqual({
    content: String.raw`@everyone \<@1\> \*\*bold\*\* \[x\](hxxp://x\[.\]test) {{DATE(2026)}}`,
    allowed_mentions: { parse: [] },
    flags: 4,
  });
  expect(JSON.parse(chatBody('discord', Array(12).fill('a.'.repeat(120)))).content.length).toBeLessThanOrEqual(2000);
});

test('Teams gets an Adaptive Card of plain text runs', () => {
  const [{ contentType, content }] = JSON.parse(chatBody('teams', ['Title', HOSTILE])).attachments;
  expect([contentType, content.type]).toEqual(['application/vnd.microsoft.card.adaptive', 'AdaptiveCard']);
  expect(content.body[1].inlines).toMatchObject([
    { type: 'TextRun', text: '@everyone <@1> **bold** [x](hxxp://x[.]test) { {DATE(2026)}}' },
  ]);
});

test('ntfy gets plain text', async () => {
  const [at, hook] = [await world(), await endpoint()];
  const { id } = await operate(at, 'webhooks add', { url: hook.url, style: 'ntfy' });
  await operate(at, 'webhooks test', { id });
  expect(hook.got).toMatchObject([
    { body: 'This is a test from Reefbell.', headers: { 'content-type': 'text/plain; charset=utf-8' } },
  ]);
});

test("a chat service's address gets that service's style unless another is given", () => {
  const hosts = ['hooks.slack.com', 'x.webhook.office.com', 'discord.com', 'ntfy.sh', 'notdiscord.com'];
  expect(hosts.map((host) => usualStyle(new URL(`https://${host}/`)))).toEqual([
    'slack',
    'teams',
    'discord',
    'ntfy',
    'json',
  ]);
});
