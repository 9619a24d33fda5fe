import type { VNode } from 'preact';
import type { Site } from '../../../src/contract/dashboard/records.js';
import { serviceUrl } from '../../lib/page.js';
import type { Place } from '../../lib/router.js';
import { href } from '../../lib/router.js';
import { Card, Choices, Copyable } from '../../parts/basics.js';
import { showSecret } from '../../parts/dialog.js';
import { Field, Form } from '../../parts/form.js';
import { setFilter } from '../../parts/search.js';
import { DeviceTest } from './device-test.js';
import { Hosted } from './hosted.js';
import type { ProfileProps, ProfileWithSecrets } from './props.js';

const WAYS = { home: "This server's network", site: 'A machine on your site', hosted: 'A router or a device' } as const;
type Way = (typeof WAYS)[keyof typeof WAYS];

interface Props extends ProfileProps<ProfileWithSecrets> {
  site: Site;
  place: Place;
  operator: boolean;
}

/** The ways to put a network behind the filtering resolver. */
export function Protect(props: Props): VNode {
  const { profile, place } = props;
  const ways: Way[] = [...(profile.is_local ? [WAYS.home] : []), WAYS.site, WAYS.hosted];
  const chosen = ways.find((way) => way === place.query.way) ?? (ways[0] as Way);
  return (
    <Card title="Protect this network" aside={<a href={href('/activity', { id: profile.id })}>Activity</a>}>
      <Choices<Way>
        label="What to set up"
        values={ways}
        chosen={chosen}
        onChoose={(way) => setFilter(place, 'way', way)}
      />
      {chosen === WAYS.home ? (
        <HomeNetwork {...props} />
      ) : chosen === WAYS.site ? (
        <OwnMachine {...props} />
      ) : (
        <Hosted {...props} url={serviceUrl(props.site)} />
      )}
      <DeviceTest {...props} />
    </Card>
  );
}

function HomeNetwork({ profile: { resolver } }: Props): VNode {
  if (!resolver)
    return (
      <p class="notice warn">
        The resolver is off. Start the service with --filter 0.0.0.0:53 --upstream and your router's address.
      </p>
    );
  return (
    <>
      <p>
        In your router's DHCP settings, make this the only DNS server. Each device uses it from the next time that it
        connects. Leave the router's own DNS server as it is, because Reefbell forwards to the router.
      </p>
      <Copyable label="the resolver's address" text={resolver.plain.replace(/^\[?(.*?)\]?:53$/, '$1')} />
    </>
  );
}

function OwnMachine({ profile, site, operator, api }: Props): VNode {
  async function add({ upstream }: Record<'upstream', string>): Promise<void> {
    const { id, token: secret } = await api.operate('sensors add', {
      name: profile.name,
      profile: profile.id,
      email: profile.email ?? undefined,
    });
    showSecret("Your sensor's token", secret, {
      words: "Run this on the machine. Then, in your router's DHCP settings, make that machine the only DNS server.",
      line: `reefbell sensor --server ${serviceUrl(site)} --token ${secret} --state ./sensor-${id} --filter 0.0.0.0:53 --upstream ${upstream}`,
    });
  }
  const approval =
    site.account?.plan === 'free'
      ? ' It blocks listed names and raises alerts once the operator has approved it.'
      : ' It blocks at once, and raises alerts once the operator has approved it.';
  return (
    <>
      <p>
        One command makes a machine on your site the network's resolver. The machine needs Reefbell installed. Ordinary
        lookups stay on the site. So do the devices' addresses and names, unless you add --share-clients.
        {!operator && approval}
      </p>
      <Form inline submit="Make the command" onSubmit={add}>
        <Field label="Your router's address" name="upstream" placeholder="192.168.1.1" pattern="[0-9a-fA-F.:]+" />
      </Form>
    </>
  );
}
