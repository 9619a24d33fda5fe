/** What the pages call the settings that the command line and the API have their own names for. */
const LABELS: Record<string, string> = {
  per_minute: 'Requests a minute',
  per_day: 'Requests a day',
  streams: 'Streams at once',
  min_confidence: 'Least confidence',
  hourly_listings: 'New listings an hour',
  valid_until: 'End date',
  max_age: 'Age limit',
  interval: 'Pull every',
  email: 'E-mail address',
  ip: 'Address',
  url: 'Address',
  for: 'How long',
};

/** A remedy that is a command, or a flag with no field on a page: a clause after a semicolon, or a sentence. */
const COMMAND = String.raw`[^;.]*?(?:"reefbell [^"]*"|--(?:force|accept-terms|source|audience)\b)[^;.]*`;
const COMMAND_REMEDY = new RegExp(`;${COMMAND}|(?<=\\.) ${COMMAND}\\.?`, 'g');

function labelOf(name: string): string {
  const field = name.replaceAll('-', '_');
  return LABELS[field] ?? field.charAt(0).toUpperCase() + field.slice(1).replaceAll('_', ' ');
}

/** The service words its messages for the command line and the API. This rewords one for someone on a page. */
export function forPage(message: string): string {
  return message
    .replace(COMMAND_REMEDY, '')
    .replace(/\bgive --column (\d+)/, 'enter $1 in the Column field')
    .replace(/--(type|column|encoding|header|key|email)\b(?: \w+\|[\w|]+)?/g, (_, flag) => `the ${labelOf(flag)} field`)
    .replace(/^([a-z_]+)(?= must be )/, labelOf)
    .replace(/from (\d+) to 1000000000/, 'of $1 or more');
}
