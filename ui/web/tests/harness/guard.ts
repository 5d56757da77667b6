import type { BrowserContext } from '@playwright/test';

/** Collects what no page may do: break the content policy, throw, or ask another origin. */
export async function watchForOffences(context: BrowserContext): Promise<string[]> {
  const offences: string[] = [];
  await context.exposeFunction('reportOffence', (offence: string) => offences.push(offence));
  await context.addInitScript(() => {
    const { reportOffence } = window as unknown as { reportOffence: (offence: string) => void };
    addEventListener('securitypolicyviolation', (event) =>
      reportOffence(`${event.violatedDirective} blocked ${event.blockedURI} ${event.sample}`),
    );
  });
  context.on('weberror', (thrown) => offences.push(thrown.error().stack ?? thrown.error().message));
  context.on('request', (request) => {
    const { origin, hostname, protocol } = new URL(request.url());
    if (protocol === 'data:') return;
    const isOwn = request.isNavigationRequest()
      ? hostname === '127.0.0.1'
      : origin === new URL(request.frame().url()).origin;
    if (!isOwn) offences.push(`a request to ${request.url()}`);
  });
  return offences;
}
