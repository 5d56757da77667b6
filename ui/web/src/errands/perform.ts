// An errand as a person meets it: quiet if it can be, and a dialog once it has something to say.

import { effect, signal, type Signal } from '@preact/signals';
import type { Update } from '../api/generated/replies';
import type { Errand } from '../api/generated/requests';
import { refresh } from '../api/queries';
import { pulse } from '../api/session';
import { toast, toastFailure } from '../kit/toast';
import { Declined, runErrand } from './run';

export interface Presentation {
  /** What the dialog is called, such as "Approve job 3f9a". */
  title: string;
  /** For one that signs: whether it has been done in a terminal. It is asked on each beat. */
  until?: () => Promise<boolean>;
}

export interface Performance {
  title: string;
  updates: Signal<Update[]>;
  agree: () => void;
  abandon: () => void;
}

export const performances = signal<Performance[]>([]);

/**
 * Resolves to the errand's outcome, or to nothing if it failed or was abandoned. A failure has been
 * shown by then. What was signed in a terminal has no `value`.
 */
export function perform<Value = unknown>(
  errand: Errand,
  { title, until }: Presentation,
): Promise<{ value?: Value } | undefined> {
  return new Promise((resolve) => {
    const stop = new AbortController();
    const updates = signal<Update[]>([]);
    const performance = { title, updates, agree: () => void run(true), abandon: () => end() };

    function end(outcome?: { value?: Value }) {
      stop.abort();
      performances.value = performances.value.filter((other) => other !== performance);
      refresh();
      resolve(outcome);
    }

    async function run(yes: boolean) {
      const heeded = new Set(warningsIn(updates.value));
      const record = (update: Update) => (updates.value = [...updates.value, update]);
      updates.value = [];
      try {
        const last = await runErrand({ errand, yes }, record, stop.signal);
        if (last.type === 'command' && until) watch(until, () => end({}), stop.signal);
        if (last.type !== 'done') return;
        for (const text of warningsIn(updates.value)) if (!heeded.has(text)) toast(text, 'warn');
        end({ value: updates.value.findLast((it) => it.type === 'value')?.value as Value });
      } catch (error) {
        if (!stop.signal.aborted && !(error instanceof Declined)) toastFailure(error);
        end();
      }
    }

    performances.value = [...performances.value, performance];
    void run(false);
  });
}

function warningsIn(updates: Update[]) {
  return updates.flatMap((update) => (update.type === 'warning' ? [update.text] : []));
}

function watch(isDone: () => Promise<boolean>, then: () => void, stop: AbortSignal) {
  if (stop.aborted) return;
  const check = async () => {
    // A daemon that is down is asked again with its first beat.
    if (await isDone().catch(() => false)) then();
  };
  const dispose = effect(() => {
    if (pulse.value) void check();
  });
  stop.addEventListener('abort', dispose);
}
