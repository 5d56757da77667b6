// A due date is a day, `2027-03-04`, or a time in a zone, `2027-03-04T14:00:00+01:00[Europe/Rome]`.

const DAY_MS = 24 * 60 * 60_000;
const STORED = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d)(.*)\[(.+)\])?$/;
const NEAR: Record<number, string> = { [-1]: 'Yesterday', 0: 'Today', 1: 'Tomorrow' };

const month = new Intl.DateTimeFormat('en', { month: 'short' });
const clock = new Intl.DateTimeFormat('en', { timeStyle: 'short', hourCycle: 'h23' });
const zoneHere = clock.resolvedOptions().timeZone;

/** In few words and in this browser's zone, with how pressing it is. */
export function describeDue(due: string, now = new Date()) {
  const [, day, time, offset] = STORED.exec(due) ?? [];
  const date = new Date(time ? `${day}T${time}${offset}` : `${day}T00:00`);
  if (Number.isNaN(date.getTime())) return { label: due, isOverdue: false, isToday: false };
  const daysAway = Math.round((midnight(date) - midnight(now)) / DAY_MS);
  const year = date.getFullYear() === now.getFullYear() ? '' : ` ${date.getFullYear()}`;
  const name = NEAR[daysAway] ?? `${date.getDate()} ${month.format(date)}${year}`;
  return {
    label: time ? `${name} ${clock.format(date)}` : name,
    isOverdue: time ? date < now : daysAway < 0,
    isToday: daysAway === 0,
  };
}

/** In full, as the daemon reads it back. */
export function typedDue(due: string): string {
  const [, day, time, , zone] = STORED.exec(due) ?? [];
  if (!day) return due;
  const date = new Date(`${day}T00:00`);
  const words = [date.getDate(), month.format(date), date.getFullYear(), time];
  return [...words, zone !== zoneHere && zone].filter(Boolean).join(' ');
}

/** Minutes as they are typed: `30m`, `2h` or `1d`. */
export function typedSpan(minutes: number): string {
  if (minutes === 0) return '0';
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

function midnight(date: Date) {
  return new Date(date).setHours(0, 0, 0, 0);
}
