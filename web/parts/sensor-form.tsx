import type { VNode } from 'preact';
import type { Issued, Site } from '../../src/contract/dashboard/records.js';
import { serviceUrl } from '../lib/page.js';
import { showSecret } from './dialog.js';
import { Field, Form } from './form.js';

interface SensorFormProps {
  site: Site;
  submit: string;
  create(values: Record<'name', string>): Promise<Issued>;
}

export function showToken(site: Site, { id, secret }: Issued): unknown {
  return showSecret("Your sensor's token", secret, {
    words:
      'On the machine that has the logs, with the path of your own log. A sensor that has run before keeps its --state:',
    line: `reefbell sensor --server ${serviceUrl(site)} --token ${secret} --state ./sensor-${id} /var/log/pihole/pihole.log`,
  });
}

/** Asks for a new sensor's name, creates the sensor and shows its token. */
export function SensorForm({ site, submit, create }: SensorFormProps): VNode {
  return (
    <Form<'name'> inline clears submit={submit} onSubmit={async (values) => showToken(site, await create(values))}>
      <Field label="Name" name="name" placeholder="Office Pi-hole" maxLength={200} />
    </Form>
  );
}
