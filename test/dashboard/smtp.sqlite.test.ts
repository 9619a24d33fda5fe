import { expect, test } from 'vitest';
import { mailerFor, transportOptions } from '../../src/access/mail.js';
import { mailServer } from '../support/smtp.js';

test.each([
  ['smtp://ann:secret@mail.example:587', true],
  ['smtp://ann:secret@192.0.2.1', true],
  ['smtp://ann:secret@127.0.0.1.example', true],
  ['smtp://ann:se#cret@mail.example', true],
  ['smtp://mail.example', false],
  ['smtp://ann:secret@localhost', false],
  ['smtp://ann:secret@[::1]:25', false],
])('whether %s must have TLS is %s', (url, requireTLS) => {
  expect(transportOptions(url)).toEqual({ url, requireTLS });
});

test('where TLS is required, a server with no STARTTLS never sees the password', async () => {
  const { port, mails, passwords } = await mailServer();
  const send = (query) =>
    mailerFor({ smtpUrl: `smtp://ann:secret@127.0.0.1:${port}${query}`, mailFrom: 'bell@example.org' })(
      'a@example.org',
      'Hello',
      'Hello',
    );
  await expect(send('?requireTLS=true')).rejects.toThrow(/gave no TLS.*--smtp-url/);
  expect(passwords).toEqual([]);
  await send('');
  expect([passwords, mails.length]).toEqual([['secret'], 1]);
});
