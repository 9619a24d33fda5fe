import { canonicalAddress, isLoopback } from '../core/address.js';
import { codeOf, messageOf } from '../core/failure.js';

export interface MailSettings {
  smtpUrl?: string;
  mailFrom?: string;
}

export type SendMail = (to: string, subject: string, text: string) => Promise<void>;

/** By default, nodemailer sends the password without TLS if the server, or an attacker, offers no STARTTLS. */
export function transportOptions(url: string): { url: string; requireTLS: boolean } {
  if (!URL.canParse(url)) return { url, requireTLS: true };
  const { username, password, hostname } = new URL(url);
  const address = canonicalAddress(hostname.replace(/^\[|\]$/g, ''));
  const isLocal = address ? isLoopback(address) : hostname.toLowerCase() === 'localhost';
  return { url, requireTLS: Boolean(username || password) && !isLocal };
}

/** Returns undefined if SMTP is not configured. */
export function mailerFor({ smtpUrl, mailFrom }: MailSettings): SendMail | undefined {
  if (!smtpUrl) return undefined;
  return async (to, subject, text) => {
    const { createTransport } = await import('nodemailer');
    await createTransport(transportOptions(smtpUrl))
      .sendMail({ from: mailFrom, to: { name: '', address: to }, subject, text })
      .catch((error: unknown) => {
        if (codeOf(error) !== 'ETLS') throw error;
        throw new Error(`The mail server gave no TLS (${messageOf(error)}); check --smtp-url, or try smtps://.`);
      });
  };
}

export function isRefusedForGood(error: unknown): boolean {
  const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
  return command === 'RCPT TO' && responseCode >= 500;
}
