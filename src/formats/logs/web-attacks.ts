import { unescape as percentDecoded } from 'node:querystring';

export interface Attack {
  name: string;
  pattern: RegExp;
  /** The attack can also be in the referrer or the user agent. */
  inHeaders?: true;
  /** The attack can make the server fetch something. URLs in other attacks belong to the victim or a bystander. */
  callsBack?: true;
  /** A curious person could send this request, so it only makes the address suspicious. */
  probe?: true;
}

export const ATTACKS: readonly Attack[] = [
  { name: 'Log4Shell', callsBack: true, pattern: /\$\{jndi:/i, inHeaders: true },
  { name: 'Shellshock', callsBack: true, pattern: /\(\) ?\{ ?[:_a-z]{0,10} ?; ?\} ?[;>]/i, inHeaders: true },
  {
    name: 'a shell command',
    callsBack: true,
    pattern:
      /(?:[;|`\n]|&&|\$\(|[?&](?:cmd|command|exec)=) ?(?:cd \/(?:tmp|var|dev)|rm -rf|(?:\/\w+\/)?(?:busybox )?(?:wget|curl|tftp|chmod) )/i,
    inHeaders: true,
  },
  { name: 'a shell command', callsBack: true, pattern: /^\w+ \/shell\?(?:cd|wget|busybox) / },
  {
    name: 'path traversal',
    pattern: /(?:\.\.[/\\]+){2,10}(?:etc\/(?:passwd|shadow)|proc\/self|windows|winnt|bin\/(?:ba)?sh|boot\.ini)/i,
  },
  {
    name: 'SQL injection',
    pattern:
      /[\d'")] ?union (?:all )?select [\dn@(c]|['")] ?(?:and|or) \(?(?:select|(?:pg_)?sleep\(|\d+=\d+)|waitfor delay '/i,
  },
  {
    name: 'PHP code injection',
    callsBack: true,
    pattern:
      /eval-stdin\.php|allow_url_include ?=|auto_prepend_file ?=|=php:\/\/(?:input|filter)|invokefunction&function=|<\?php /i,
  },
  {
    name: 'remote file inclusion',
    callsBack: true,
    pattern: /\.php\?\S{0,300}=(?:https?|ftp):\/\/[^\s&]{1,300}\.txt\?/i,
  },
  {
    name: 'Java code injection',
    callsBack: true,
    pattern: /class\.module\.classLoader|#_memberAccess|java\.lang\.Runtime@?\W{0,2}getRuntime/i,
  },
  {
    name: 'a router exploit',
    callsBack: true,
    pattern: /^\w+ \/(?:GponForm\/diag_Form|boaform\/admin\/formLogin|picsdesc\.xml|ctrlt\/DeviceUpgrade_1)/,
  },
  {
    name: 'a search for secrets',
    pattern: /^\w+ \S{0,200}\/(?:\.env|\.git\/(?:config|HEAD)|\.aws\/credentials|wp-config\.php\.\w+) /,
    probe: true,
  },
];

/** A log field as the application saw it: without the server's escapes, percent-encoding or Log4j's disguises. */
export function decodeField(field: string): string {
  if (!/[%\\+$]/.test(field)) return field;
  let text = field
    .slice(0, 20_000)
    .replace(/\\x([0-9a-f]{2})/gi, '%$1')
    .replaceAll('\\"', '"')
    .replaceAll('+', ' ');
  text = percentDecoded(percentDecoded(text)).replace(/\$\{?IFS\}?/g, ' ');
  for (let depth = 0; depth < 3; depth++)
    text = text.replace(/\$\{(?:(?:lower|upper):|[^${}]{0,40}:-)([^${}]{0,10})\}/gi, '$1');
  return text;
}
