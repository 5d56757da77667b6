import { signal } from '@preact/signals';
import { Failed } from '../api/client';
import type { Tone } from './tone';

const BRIEF_MS = 4000;
const MOST = 3;

export interface Toast {
  tone: Tone;
  message: string;
  hint?: string | null;
}

export const toasts = signal<Toast[]>([]);

/** Good news passes by itself. Anything else stays until it is dismissed. */
export function toast(message: string, tone: Tone = 'good', hint?: string | null): void {
  const added = { tone, message, hint };
  toasts.value = [...toasts.value.filter((it) => it.message !== message), added].slice(-MOST);
  if (tone === 'good') setTimeout(() => dismiss(added), BRIEF_MS);
}

export function toastFailure(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  toast(message, 'bad', error instanceof Failed ? error.hint : null);
}

export function dismiss(dismissed: Toast): void {
  toasts.value = toasts.value.filter((it) => it !== dismissed);
}
