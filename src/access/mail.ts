export interface MailSettings {
  smtpUrl?: string;
  mailFrom?: string;
}

export type SendMail = (to: string, subject: string, text: string) => Promise<void>;

/** Nothing unless SMTP is set. */
export function mailerFor({ smtpUrl, mailFrom }: MailSettings): SendMail | undefined {
  if (!smtpUrl) return undefined;
  return async (to, subject, text) => {
    const { createTransport } = await import('nodemailer');
    await createTransport(smtpUrl).sendMail({ from: mailFrom, to: { name: '', address: to }, subject, text });
  };
}
