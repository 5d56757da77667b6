// While the daemon is down anything can take its port, and a request would hand it the path and cookie.

import { visible } from './visibility';

const PATIENCE_MS = 10_000;

type Verdict = 'daemon' | 'stranger' | 'nobody';

/** The daemon has just served this page. */
let isProven = true;
let asking: Promise<Verdict> | undefined;

/** Marks a gap, in which the port may have changed hands. */
export function doubt(): void {
  isProven = false;
  asking = undefined;
}

document.addEventListener('visibilitychange', doubt);

/** Who has the port. A hidden tab holds no connection that would break, so it asks each time. */
export async function whoListens(): Promise<Verdict> {
  if (isProven && visible.peek()) return 'daemon';
  const mine: Promise<Verdict> = (asking ??= challenge().then((verdict) => {
    if (asking === mine) [isProven, asking] = [verdict === 'daemon', undefined];
    return verdict;
  }));
  return mine;
}

async function challenge(): Promise<Verdict> {
  const nonce = hex(crypto.getRandomValues(new Uint8Array(16)));
  const expected = await sign(nonce);
  try {
    const response = await fetch(`/proof/${nonce}`, {
      credentials: 'omit',
      referrerPolicy: 'no-referrer',
      redirect: 'manual',
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return (await response.text()) === expected ? 'daemon' : 'stranger';
  } catch {
    return 'nobody';
  }
}

async function sign(nonce: string) {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const hmac = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', bytes(location.pathname), hmac, false, ['sign']);
  return hex(new Uint8Array(await crypto.subtle.sign(hmac, key, bytes(nonce))));
}

function hex(bytes: Uint8Array) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
