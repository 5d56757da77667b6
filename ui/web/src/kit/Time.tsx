import { signal } from '@preact/signals';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const UNITS = [
  ['day', DAY],
  ['hour', 60 * MINUTE],
  ['minute', MINUTE],
] as const;

const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const day = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), MINUTE / 4);

/** Such as "5m ago", with the exact time as its tooltip. `at` is in milliseconds. */
export function Time({ at, class: className }: { at: number; class?: string }) {
  const date = new Date(at);
  // It comes from another machine's clock, which may say anything.
  if (Number.isNaN(date.getTime())) return null;
  return (
    <time class={className} dateTime={date.toISOString()} title={exact.format(date)}>
      {describe(at, now.value)}
    </time>
  );
}

function describe(at: number, now: number) {
  const distance = Math.abs(at - now);
  if (distance > 30 * DAY) return day.format(at);
  const [unit, length] = UNITS.find(([, length]) => distance >= length) ?? [];
  return unit ? relative.format(Math.round((at - now) / length), unit) : 'just now';
}
