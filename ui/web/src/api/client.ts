import type { Failure, Replies } from './generated/replies';
import type { Requests } from './generated/requests';
import { here } from './prefix';
import { doubt, whoListens } from './proof';

export type Operation = Exclude<keyof Requests, 'errand'>;
export type Args<Op extends Operation> = Requests[Op];
export type Reply<Op extends Operation> = Replies[Op];

/** Something that did not work, with the next step. */
export class Failed extends Error {
  readonly hint: string | null;

  constructor({ message, hint }: Failure) {
    super(message);
    this.hint = hint ?? null;
  }
}

export class Unreachable extends Failed {
  constructor() {
    super({ message: 'the daemon does not answer', hint: `run \`${here('agents node start')}\`` });
  }
}

export class SignedOut extends Failed {
  constructor() {
    super({ message: 'this browser is signed out', hint: `run \`${here('agents console')}\`` });
  }
}

/** Performs one operation of `node/api`. It throws a {@link Failed}. */
export async function call<Op extends Operation>(
  op: Op,
  args: Args<Op>,
  signal?: AbortSignal,
): Promise<Reply<Op>> {
  const response = await post(`api/${op}`, args, signal);
  const result = (await response.json().catch(lost(signal))) as
    { Ok: Reply<Op> } | { Err: Failure };
  if ('Err' in result) throw new Failed(result.Err);
  return result.Ok;
}

export async function post(path: string, body: unknown, signal?: AbortSignal): Promise<Response> {
  await requireDaemon();
  const response = await fetch(path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  }).catch(lost(signal));
  // A console that was closed and opened again has another path.
  if ([401, 403, 404].includes(response.status)) throw new SignedOut();
  if (!response.ok) {
    const message =
      (await response.text().catch(lost(signal))) || `the daemon answered with ${response.status}`;
    throw new Failed({ message, hint: null });
  }
  return response;
}

/** It comes before all that would send the path or the cookie, or fetch code. */
export async function requireDaemon(): Promise<void> {
  const listener = await whoListens();
  if (listener === 'nobody') throw new Unreachable();
  if (listener === 'stranger') throw new SignedOut();
}

/** Tells a broken connection from one that the caller gave up. */
export function lost(signal?: AbortSignal) {
  return (error?: unknown): never => {
    if (signal?.aborted) throw error;
    doubt();
    throw new Unreachable();
  };
}
