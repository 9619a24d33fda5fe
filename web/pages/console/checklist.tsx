import { Fragment, type VNode } from 'preact';
import { FILTER_FLAGS, testSteps } from '../../../src/contract/checklist.js';
import { type Output, operate } from '../../lib/admin.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { Badge, Card, Copyable, type Parent } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { showToken } from '../../parts/sensor-form.js';
import { Action, toast } from '../../parts/toasts.js';

interface ChecklistProps extends Pick<AccountPageProps, 'site'> {
  overview: Output<'overview'>;
  steps: NonNullable<Output<'overview'>['checklist']>;
}

function Step({ title, isDone, children }: Parent & { title: string; isDone: boolean }): VNode {
  return (
    <li>
      <h3>
        {title} <Badge tone={isDone ? 'good' : 'warn'}>{isDone ? 'done' : 'to do'}</Badge>
      </h3>
      {!isDone && children}
    </li>
  );
}

async function enableFeeds(): Promise<void> {
  await operate('feeds enable', { name: 'recommended' });
  toast('The feeds are being downloaded. Threats appear within a few minutes.');
}

/** What a new service still lacks. The server stops sending the steps once all of them have been done. */
export function Checklist({ site, overview: { feeds, sensors }, steps }: ChecklistProps): VNode {
  async function addSensor(): Promise<void> {
    const { id, token } = await operate('sensors add', { name: 'first sensor' });
    showToken(site, { id, secret: token });
  }
  const hide = (
    <Ask verb="Hide" subject="the checklist" words="Hide" onSubmit={() => operate('checklist hide', {})}>
      <p>The checklist goes away for good, for every operator.</p>
    </Ask>
  );
  return (
    <Card title="First steps" aside={hide}>
      <ol class="steps">
        <Step title="Get lists of threats" isDone={steps.feeds}>
          <p>
            {feeds.all === 0
              ? 'A feed is a published list of threats, which Reefbell downloads and keeps fresh.'
              : 'No feed of threats has been downloaded yet. The first download can take a few minutes.'}
          </p>
          <div class="buttons">
            <Action primary={feeds.all === 0} onClick={enableFeeds}>
              Enable recommended feeds
            </Action>
            <a href={href('/console/feeds')}>See the feeds</a>
            <a href={href('/console/add')}>Add a list of your own</a>
          </div>
        </Step>
        <Step title="Connect a resolver or a sensor" isDone={steps.resolver}>
          <p>To make Reefbell your network's DNS server, start it with these flags. Put in your router's address.</p>
          <Copyable text={FILTER_FLAGS} label="the resolver's flags" />
          <p>
            Or keep the resolver that you have, such as Pi-hole. A profile gives it the list, and a sensor reads its
            log.
          </p>
          <div class="buttons">
            <a class="button" href={href('/profiles')}>
              Set up your resolver
            </a>
            {sensors.all === 0 ? (
              <Action onClick={addSensor}>Add a sensor</Action>
            ) : (
              <a href={href('/console/sensors')}>See the sensors</a>
            )}
          </div>
        </Step>
        <Step title="Block a first test name" isDone={steps.blocked}>
          {steps.resolver ? (
            testSteps(steps.resolver_address).map(({ words, command }) => (
              <Fragment key={command}>
                <p>{words}</p>
                <Copyable text={command} label={command} />
              </Fragment>
            ))
          ) : (
            <p>The test appears here once a resolver or a sensor is connected.</p>
          )}
        </Step>
      </ol>
    </Card>
  );
}
