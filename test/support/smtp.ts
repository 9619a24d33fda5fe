import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

/** A mail server on loopback that offers no TLS, and takes any login. */
export async function mailServer() {
  const mails = [];
  const passwords = [];
  const smtp = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    authOptional: true,
    allowInsecureAuth: true,
    onAuth: ({ password }, _session, done) => done(null, { user: passwords.push(password) }),
    onData: (stream, _session, done) =>
      text(stream).then((mail) => done(void mails.push(mail.replaceAll('=\r\n', '')))),
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => smtp.close());
  return { port: smtp.server.address().port, mails, passwords };
}
