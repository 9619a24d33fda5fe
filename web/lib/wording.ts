/** Maps the names of settings in the API and on the command line to the labels that the dashboard's forms use. */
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

/**
 * Matches advice in an error message that a dashboard user can't follow: a `reefbell` command, or a flag for which no
 * form has a field. The advice is either a clause after a semicolon or a whole sentence.
 */
const COMMAND = String.raw`[^;.]*?(?:"reefbell [^"]*"|--(?:force|accept-terms|source|audience)\b)[^;.]*`;
const COMMAND_REMEDY = new RegExp(`;${COMMAND}|(?<=\\.) ${COMMAND}\\.?`, 'g');

function labelOf(name: string): string {
  const field = name.replaceAll('-', '_');
  return LABELS[field] ?? field.charAt(0).toUpperCase() + field.slice(1).replaceAll('_', ' ');
}

/** The server words its errors for the command line and the API. This function rewords one for the dashboard. */
export function forPage(message: string): string {
  return message
    .replace(COMMAND_REMEDY, '')
    .replace(/\bgive --column (\d+)/, 'enter $1 in the Column field')
    .replace(/--(type|column|encoding|header|key|email)\b(?: \w+\|[\w|]+)?/g, (_, flag) => `the ${labelOf(flag)} field`)
    .replace(/^([a-z_]+)(?= must be )/, labelOf)
    .replace(/from (\d+) to 1000000000/, 'of $1 or more');
}
