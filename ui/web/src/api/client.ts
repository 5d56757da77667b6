import type { Failure, Replies } from './generated/replies';
import type { Requests } from './generated/requests';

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
    super({ message: 'the daemon does not answer', hint: 'run `agents node start`' });
  }
}

export class SignedOut extends Failed {
  constructor() {
    super({ message: 'this browser is signed out', hint: 'run `agents console`' });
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
  const response = await fetch(path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  }).catch(lost(signal));
  if (response.status === 401 || response.status === 403) throw new SignedOut();
  if (!response.ok) {
    const message = (await response.text()) || `the daemon answered with ${response.status}`;
    throw new Failed({ message, hint: null });
  }
  return response;
}

/** Tells a broken connection from one that the caller gave up. */
export function lost(signal?: AbortSignal) {
  return (error: unknown): never => {
    throw signal?.aborted ? error : new Unreachable();
  };
}
