import { hash } from 'node:crypto';

/** A seed always gives the same UUID, so that installing the file again replaces the earlier one. */
function uuidFrom(seed: string): string {
  return hash('sha1', seed)
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-5$3-8$4-$5')
    .toUpperCase();
}

type Property = string | number | Property[] | { [key: string]: Property };

function plistOf(value: Property): string {
  if (typeof value === 'number') return `<integer>${value}</integer>`;
  if (typeof value === 'string')
    return `<string>${value.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`)}</string>`;
  if (Array.isArray(value)) return `<array>\n${value.map(plistOf).join('\n')}\n</array>`;
  const members = Object.entries(value).map(([key, member]) => `<key>${key}</key>${plistOf(member)}`);
  return `<dict>\n${members.join('\n')}\n</dict>`;
}

/** Returns a configuration profile with Apple's DNS settings payload. It uses DoH if that is available, or else DoT. */
export function appleConfiguration(
  profileId: string,
  { https, tls }: { https: string | null; tls: string | null },
): string {
  const about = (part: string): Record<string, Property> => ({
    PayloadDisplayName: 'Reefbell DNS',
    PayloadIdentifier: `reefbell.${profileId.replace('_', '-')}.${part}`,
    PayloadUUID: uuidFrom(`${profileId} ${part}`),
    PayloadVersion: 1,
  });
  const settings: Property = https
    ? { DNSProtocol: 'HTTPS', ServerURL: https }
    : { DNSProtocol: 'TLS', ServerName: tls ?? '' };
  const payload = { PayloadType: 'com.apple.dnsSettings.managed', ...about('dns'), DNSSettings: settings };
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
${plistOf({ PayloadType: 'Configuration', ...about('profile'), PayloadScope: 'System', PayloadContent: [payload] })}
</plist>
`;
}
