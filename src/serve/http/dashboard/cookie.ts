import type { ServerResponse } from 'node:http';
import { getIronSession, type SessionOptions } from 'iron-session';
import { SIGN_IN_LASTS } from '../../../access/sign-ins.js';
import { SECOND } from '../../../core/time.js';
import type { Request } from '../request.js';
import type { Services } from '../services.js';

/** The cookie that holds a browser's sign-in token. */
export interface Cookie {
  token: string | undefined;
  set(token: string): Promise<void>;
  clear(): void;
}

export async function cookieOf(
  request: Request,
  response: ServerResponse,
  { live, publicUrl, proxies }: Services,
): Promise<Cookie> {
  const secure = Boolean(publicUrl?.startsWith('https:')) || proxies.cameByHttps(request);
  const options: SessionOptions = {
    // The `__Host-` prefix stops another host under the same domain from setting a cookie of this name.
    cookieName: secure ? '__Host-reefbell' : 'reefbell',
    password: live.replica.state.cookieKey,
    ttl: SIGN_IN_LASTS / SECOND,
    cookieOptions: { httpOnly: true, sameSite: 'strict', secure, path: '/' },
  };
  const unseal = () => getIronSession<{ token?: string }>(request, response, options);
  const sealed = await unseal().catch(() => {
    // Treat a damaged cookie as if no cookie had been sent.
    request.headers.cookie = undefined;
    return unseal();
  });
  return {
    token: sealed.token,
    set(token: string): Promise<void> {
      sealed.token = token;
      return sealed.save();
    },
    clear: () => sealed.destroy(),
  };
}
