import type { VNode } from 'preact';
import { changedIn, type Input, operate, useOperation } from '../../lib/admin.js';
import { count, counted } from '../../lib/format.js';
import { href } from '../../lib/router.js';
import { Card, Heading, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Field, Form, Optional, Select } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { toast } from '../../parts/toasts.js';
import { fileIn, PasteOrFile } from './paste-or-file.js';

const LABELS: Record<NonNullable<Input<'protect'>['label']>, string> = {
  cdn: 'CDN, never listed',
  resolver: 'Public resolver, never listed',
  'search-engine': 'Search engine, never listed',
  cloud: 'Cloud',
  scanner: 'Research scanner',
  tor: 'Tor exit',
};

export const PROTECTS = {
  sites: 'Sites, with all their hosts',
  platforms: 'Platforms, whose tenants are judged alone',
  addresses: 'Shared addresses',
};

export function LabelSelect(): VNode {
  return <Select label="Label for its addresses" name="label" options={{ '': 'None', ...LABELS }} />;
}

async function protect(
  values: Record<'list' | 'as' | 'label' | 'encoding', string>,
  form: HTMLFormElement,
): Promise<void> {
  const made = await operate('protect', changedIn<Input<'protect'>>(values), fileIn(form));
  const skipped = made.skipped > 0 ? ` and skipped ${count(made.skipped)}` : '';
  toast(
    `${made.list} protects ${count(made.sites + made.platforms + made.addresses)}${skipped}, which took ${counted(made.retracted_count, 'threat')} off the list.`,
  );
}

async function remove(list: string): Promise<void> {
  const { listed_count } = await operate('protect --remove', { list });
  toast(`Removed ${list}, which listed ${counted(listed_count, 'threat')}.`);
}

/**
 * Links to the page that manages a list. A list with a slash in its name belongs to a feed or to the watched domains,
 * and can't be changed on this page.
 */
function Keeper({ list }: { list: string }): VNode {
  const [path, words] = list.startsWith('watch/') ? ['/console/watch', 'Watched'] : ['/console/feeds', 'Feeds'];
  return (
    <a class="button" href={href(path)}>
      See {words}
    </a>
  );
}

export function Protection(): VNode {
  return (
    <>
      <Heading title="Protection lists">
        Innocent sites and shared addresses. A reported name that they cover is held, and comes off the list if it is
        listed.
      </Heading>
      <Card>
        <When loaded={useOperation('protection list', {})}>
          {(lists) => (
            <Table
              rows={lists}
              keyOf={({ list, kind }) => `${kind} ${list}`}
              empty="Only the built-in lists protect. The recommended feeds add a million popular sites."
              columns={{
                List: ({ list }) => <strong>{list}</strong>,
                Kind: ({ kind }) => kind,
                Entries: ({ entries }) => count(entries),
                Actions: ({ list }) =>
                  list.includes('/') ? (
                    <Keeper list={list} />
                  ) : (
                    <Ask verb="Remove" subject={list} danger onSubmit={() => remove(list)}>
                      <p>Reported names that only this list held will be blocked.</p>
                    </Ask>
                  ),
              }}
            />
          )}
        </When>
      </Card>
      <Card title="Add a list">
        <Form clears submit="Protect" onSubmit={protect}>
          <div class="fields">
            <Field label="Name of the list" name="list" maxLength={300} />
            <Select label="It holds" name="as" options={{ '': 'What the file suggests', ...PROTECTS }} />
          </div>
          <PasteOrFile rows={4} />
          <details>
            <summary>More</summary>
            <LabelSelect />
            <Optional label="Encoding" name="encoding" placeholder="UTF-8" />
          </details>
        </Form>
      </Card>
    </>
  );
}
