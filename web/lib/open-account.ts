// The account that this tab works in. Each tab has its own, and a new tab starts with the last one that was chosen.
import { href } from './router.js';

const STORED_AS = 'reefbell-account';

let openId: string = sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS) ?? '';

export function openAccountId(): string {
  return openId;
}

/** The server picks another account when the person has no role in the stored one. */
export function noteOpenAccount(id: string): void {
  openId = id;
  sessionStorage.setItem(STORED_AS, id);
}

/** Loads a new document, so that nothing of the last account stays on the page. */
export function openAccount(id: string, path: string): void {
  sessionStorage.setItem(STORED_AS, id);
  localStorage.setItem(STORED_AS, id);
  location.assign(href(path));
}
