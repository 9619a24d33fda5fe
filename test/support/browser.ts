import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { PASSWORD } from './dashboard.js';

/**
 * A real Chromium that can reach loopback alone, or that `executablePath` starts in a network of its own. A script error
 * or a breach of the content policy fails the test.
 */
export async function browser(executablePath = undefined) {
  const launched = await chromium.launch({
    // The shell is the same engine without a browser's windows, and starts in a fraction of the time.
    executablePath: executablePath ?? programPath('chromium-headless-shell') ?? programPath('chromium'),
    args: [
      ...(executablePath ? [] : ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']),
      '--no-proxy-server',
      '--disable-quic',
      '--disable-gpu',
    ],
  });
  const faults = [];
  onTestFinished(async () => {
    await launched.close();
    expect(faults).toEqual([]);
  });
  return async (options = {}) => {
    const page = await launched.newPage(options);
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    return page;
  };
}

export function press(page, name) {
  return page.getByRole('button', { name, exact: true }).last().click();
}

export function seen(page, text) {
  return page.getByText(text).first().waitFor();
}

/** Fills the form of a sign-up or an invitation, by keyboard. */
export async function join(page, url, email) {
  await page.goto(url);
  await page.getByLabel('E-mail address').focus();
  await page.keyboard.type(email);
  await page.keyboard.press('Tab');
  await page.keyboard.type(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
}

/** A page that shares the sign-in of a `visitor`. */
export async function signedIn(newPage, { cookie }, url) {
  const page = await newPage();
  const [name, value] = cookie.split(/=(.*)/);
  await page.context().addCookies([{ name, value, url: new URL(url).origin }]);
  await page.goto(url);
  return page;
}

/** Saves a screenshot if REEFBELL_SCREENSHOTS names a folder. */
export async function picture(page, name) {
  const folder = process.env.REEFBELL_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}
