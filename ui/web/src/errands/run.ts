import { Channel, invoke, isTauri } from '@tauri-apps/api/core';
import { Failed, lost, post } from '../api/client';
import type { Update } from '../api/generated/replies';
import type { Errand, Order } from '../api/generated/requests';

type Listener = (update: Update) => void;

const LAST = new Set(['command', 'question', 'failed', 'done']);

/** The person has said no in the app's window, and needs no telling. */
export class Declined extends Error {}

/** Runs an errand, and returns its last update. A failure is thrown, and the signal abandons it. */
export async function runErrand(order: Order, listen: Listener, signal?: AbortSignal) {
  // The daemon answers one that signs with a command to type, which the app can run itself.
  const isForApp = (update: Update) => update.type === 'command' && isTauri();
  let last = await runInDaemon(order, (update) => isForApp(update) || listen(update), signal);
  if (isForApp(last)) last = await runInApp(order, listen, signal);
  if (last.type === 'failed') throw new Failed(last);
  return last;
}

/** What an errand that only reads, such as `diff`, prints with `--json`. */
export async function errandValue<Value>(errand: Errand, signal?: AbortSignal): Promise<Value> {
  let value: unknown;
  const keep: Listener = (update) => {
    if (update.type === 'value') value = update.value;
  };
  await runErrand({ errand }, keep, signal);
  return value as Value;
}

async function runInDaemon(order: Order, listen: Listener, signal?: AbortSignal): Promise<Update> {
  const { body } = await post('errand', order, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (;;) {
    const chunk = await reader?.read().catch(lost(signal));
    if (chunk?.value === undefined) return lost(signal)(signal?.reason);
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      const update = JSON.parse(line) as Update;
      listen(update);
      if (LAST.has(update.type)) return update;
    }
  }
}

/** The app takes the passphrase in a window of its own, which this page cannot see. */
function runInApp({ errand }: Order, listen: Listener, signal?: AbortSignal): Promise<Update> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abandon = () => {
      void invoke('end_errand');
      reject(signal?.reason as Error);
    };
    const updates = new Channel<Update | { type: 'declined' }>((update) => {
      if (update.type !== 'declined') {
        listen(update);
        if (!LAST.has(update.type)) return;
      }
      signal?.removeEventListener('abort', abandon);
      if (update.type === 'declined') reject(new Declined());
      else resolve(update);
    });
    signal?.addEventListener('abort', abandon);
    invoke('run_errand', { errand, updates }).catch((error: unknown) => {
      signal?.removeEventListener('abort', abandon);
      reject(new Failed({ message: String(error), hint: null }));
    });
  });
}
