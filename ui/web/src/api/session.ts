// The page's standing with the daemon: it greets, then follows the pulse for as long as it lives.

import { computed, effect, signal } from '@preact/signals';
import { noteBundle } from './bundle';
import { call, SignedOut } from './client';
import type { Greeting, Pulse } from './generated/replies';
import { prefix } from './prefix';
import { doubt } from './proof';
import { refresh } from './queries';
import { visible } from './visibility';

const RETRY_MS = 1000;
const SIGNED_OUT_RETRY_MS = 5000;
/** Gathers a burst of changes into one refresh. */
const BREATH_MS = 100;

export const greeting = signal<Greeting | undefined>(undefined);
export const pulse = signal<Pulse | undefined>(undefined);
export const connection = signal<'up' | 'down' | 'signed-out'>('up');
export const unsyncedIds = computed(() => new Set(pulse.value?.unsynced_subjects));

/** A move takes the page away and ends its errands, so none is asked for while one sets this machine up. */
export const isSettingUp = signal(false);

export function startSession(): void {
  effect(() => {
    // The wizard is left for a terminal, and must still hear where the console has moved.
    if (!visible.value && greeting.value?.stage === 'ready') return;
    const stop = new AbortController();
    queueMicrotask(() => void follow(stop.signal));
    return () => stop.abort();
  });
}

async function follow(stop: AbortSignal) {
  while (!stop.aborted) {
    try {
      if (greeting.value?.stage === 'ready') await awaitPulse(stop);
      else if (!isSettingUp.value) await greet();
      connection.value = 'up';
    } catch (error) {
      if (stop.aborted) return;
      connection.value = error instanceof SignedOut ? 'signed-out' : 'down';
    }
    if (connection.value === 'signed-out') await rest(SIGNED_OUT_RETRY_MS);
    else if (connection.value === 'down' || greeting.value?.stage === 'fresh') await rest(RETRY_MS);
    else if (pulse.value) await sleep(BREATH_MS);
  }
}

/** It is never abandoned, since a move is said only once. */
async function greet() {
  const said = await call('console.greet', {});
  if (said.stage === 'moved') location.replace(said.url);
  else greeting.value = said;
}

async function awaitPulse(stop: AbortSignal) {
  // After a gap the answer should come at once, and whatever failed meanwhile is asked again.
  const seen = connection.value === 'up' ? pulse.value?.beat : undefined;
  const next = await call('console.pulse', { seen }, stop);
  noteBundle(next);
  prefix.value = next.prefix;
  if (next.beat === seen) return;
  pulse.value = next;
  refresh();
}

/** No connection is held meanwhile, so the daemon could end unnoticed. */
async function rest(ms: number) {
  doubt();
  await sleep(ms);
  doubt();
}

function sleep(ms: number) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
