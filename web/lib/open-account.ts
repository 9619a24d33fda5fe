// Remembers which account this tab is working in. Each tab has its own, and a new tab starts with the latest choice.
import { href } from './router.js';

const STORED_AS = 'reefbell-account';

let openId: string = sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS) ?? '';

export function openAccountId(): string {
  return openId;
}

/**
 * Records the account that the server actually used. The server picks another account when the person has no role in
 * the stored one.
 */
export function noteOpenAccount(id: string): void {
  openId = id;
  sessionStorage.setItem(STORED_AS, id);
}

/** Switches accounts with a full page load, so that no data from the previous account stays on the page. */
export function openAccount(id: string, path: string): void {
  sessionStorage.setItem(STORED_AS, id);
  localStorage.setItem(STORED_AS, id);
  location.assign(href(path));
}
