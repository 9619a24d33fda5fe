import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

/** A real SMTP server on loopback. `refusals` maps a recipient to the code that it gets. */
export async function mailServer(refusals = {}) {
  const [mails, tried] = [[], []];
  const smtp = new SMTPServer({
    disabledCommands: ['STARTTLS', 'AUTH'],
    disableReverseLookup: true,
    onRcptTo({ address }, _session, done) {
      tried.push(address);
      done(refusals[address] && Object.assign(new Error('Not taken'), { responseCode: refusals[address] }));
    },
    onData: (stream, { envelope }, done) =>
      text(stream).then((mail) => {
        mails.push({ to: envelope.rcptTo[0].address, text: mail.replaceAll('=\r\n', '') });
        done();
      }),
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => smtp.close());
  const settings = { smtpUrl: `smtp://127.0.0.1:${smtp.server.address().port}`, mailFrom: 'bell@example.org' };
  return { mails, tried, settings };
}
