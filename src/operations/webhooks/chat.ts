import { defang } from '../../core/defang.js';
import { excerpt } from '../../core/text.js';
import type { WebhookStyle } from '../../core/webhook.js';

type ChatStyle = Exclude<WebhookStyle, 'json'>;

const LONGEST_LINE = 600;
/** Discord refuses more than 2,000 characters, and ntfy makes an attachment of more than 4,096 bytes. */
const LONGEST_MESSAGE = { discord: 2000, ntfy: 1300 };
const SUPPRESS_EMBEDS = 4;
/** Slack turns `<...>` into links and mentions. Other chat programs that accept Slack's format do so with `@name`. */
const SLACK_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '@': '[at]' };

/** Joins as many whole lines as fit within `length` characters. */
function within(length: number, lines: readonly string[]): string {
  const text = lines.join('\n');
  return text.length <= length ? text : `${text.slice(0, text.lastIndexOf('\n', length - 4))}\n...`;
}

/** An Adaptive Card shows a text run without reading Markdown in it. `{{` is split, since it starts a date function. */
function cardLine(text: string, index: number): object {
  const run = { type: 'TextRun', text: text.replaceAll('{{', '{ {'), weight: index === 0 ? 'Bolder' : 'Default' };
  return { type: 'RichTextBlock', inlines: [run] };
}

const BODIES: Record<ChatStyle, (lines: string[]) => string> = {
  slack: (lines) =>
    JSON.stringify({ text: lines.join('\n').replace(/[&<>@]/g, (char) => SLACK_ESCAPES[char] ?? ''), mrkdwn: false }),
  teams: (lines) =>
    JSON.stringify({
      type: 'message',
      attachments: [
        {
          contentType: 'application/vnd.microsoft.card.adaptive',
          contentUrl: null,
          content: {
            $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
            type: 'AdaptiveCard',
            version: '1.2',
            body: lines.map(cardLine),
          },
        },
      ],
    }),
  discord(lines) {
    const escaped = lines.map((line) => line.replace(/[\\*_~`|[\]<>]|^[#-]/g, '\\$&'));
    const content = within(LONGEST_MESSAGE.discord, escaped);
    return JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS });
  },
  ntfy: (lines) => within(LONGEST_MESSAGE.ntfy, lines),
};

/** The body of a chat message, in which names are defanged and nothing becomes a link, a mention or formatting. */
export function chatBody(style: ChatStyle, lines: readonly string[]): string {
  return BODIES[style](lines.map((line) => excerpt(defang(line), LONGEST_LINE)));
}

export function contentTypeOf(style: WebhookStyle): string {
  return style === 'ntfy' ? 'text/plain; charset=utf-8' : 'application/json';
}
