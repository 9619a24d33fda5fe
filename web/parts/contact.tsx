import type { VNode } from 'preact';
import type { Site } from '../../src/contract/dashboard/records.js';

/** The setting is free text, so only a plain mail or web address becomes a link. */
function linkTo(contact: string): string | undefined {
  if (/^https?:\/\/\S+$/.test(contact)) return contact;
  return /^[\w.+-]+@[\w.-]+$/.test(contact) ? `mailto:${contact}` : undefined;
}

export function Contact({ site: { contact } }: { site: Site }): VNode | null {
  if (!contact) return null;
  const link = linkTo(contact);
  return <p class="muted contact">To reach this service's operator: {link ? <a href={link}>{contact}</a> : contact}</p>;
}
