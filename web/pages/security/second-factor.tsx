import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { encode } from 'uqr';
import type { PersonRecord } from '../../../src/contract/dashboard/records.js';
import type { Output } from '../../lib/admin.js';
import { OWN } from '../../lib/admin.js';
import { counted } from '../../lib/format.js';
import { Badge, Card, Copyable } from '../../parts/basics.js';
import { ConfirmFields } from '../../parts/confirm-fields.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { Field, Form } from '../../parts/form.js';

type Confirmation = Record<'password' | 'code', string>;

function QrCode({ text }: { text: string }): VNode {
  const { data, size } = encode(text, { border: 4 });
  const path = data.flatMap((row, y) => row.flatMap((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : []))).join('');
  return (
    <svg
      viewBox={`0 0 ${size} ${size}`}
      width={220}
      height={220}
      role="img"
      aria-label="A QR code of the secret"
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={path} fill="#000" />
    </svg>
  );
}

function showCodes({ recovery_codes }: Output<'second factor codes'>): unknown {
  return showSecret('Your recovery codes: each signs you in once, without the app', recovery_codes.join('\n'));
}

export function SecondFactor({ person }: { person: PersonRecord }): VNode {
  return <Card title="Second factor">{person.has_second_factor ? <TurnedOn person={person} /> : <SetUpFactor />}</Card>;
}

function SetUpFactor(): VNode {
  const [begun, setBegun] = useState<Output<'second factor begin'>>();
  if (!begun)
    return (
      <>
        <p>
          With a second factor, signing in takes a code from an authenticator app on your phone as well as your
          password.
        </p>
        <Form<'password'>
          key="begin"
          inline
          submit="Set up a second factor"
          onSubmit={async (values) => setBegun(await OWN.operate('second factor begin', values))}
        >
          <Field label="Your password" name="password" type="password" autocomplete="current-password" />
        </Form>
      </>
    );
  return (
    <>
      <p>
        Scan this with your authenticator app, or type the secret into the app. Then enter the code that the app shows.
        Your other browsers are then signed out, and the manage keys that you have made stop.
      </p>
      <QrCode text={begun.uri} />
      <Copyable label="the secret" text={begun.secret} />
      <Form<'code'>
        key="confirm"
        inline
        submit="Turn it on"
        onSubmit={async (values) => showCodes(await OWN.operate('second factor confirm', values))}
      >
        <Field label="Code" name="code" inputMode="numeric" autocomplete="one-time-code" maxLength={10} />
      </Form>
    </>
  );
}

function TurnedOn({ person }: { person: PersonRecord }): VNode {
  return (
    <>
      <p>
        <Badge tone="good">on</Badge> You have {counted(person.recovery_codes_left, 'unused recovery code')}.
      </p>
      <div class="buttons">
        <Ask
          verb="Replace"
          subject="your recovery codes"
          words="Get new recovery codes"
          onSubmit={async (values: Confirmation) => showCodes(await OWN.operate('second factor codes', values))}
        >
          <p>Your old recovery codes stop working.</p>
          <ConfirmFields person={person} />
        </Ask>
        <Ask
          verb="Remove"
          subject="your second factor"
          danger
          onSubmit={(values: Confirmation) => OWN.operate('second factor remove', values)}
        >
          <p>
            Do this before you move to a new phone. An account that requires a second factor stays closed to you until
            you set up another.
          </p>
          <ConfirmFields person={person} />
        </Ask>
      </div>
    </>
  );
}
