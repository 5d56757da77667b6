// The small signs that a row and a card share.

import clsx from 'clsx';
import {
  Calendar,
  ChevronDown,
  ChevronsUp,
  ChevronUp,
  GitBranch,
  ListChecks,
  Lock,
  type LucideIcon,
  Minus,
  Repeat,
} from 'lucide-preact';
import type { Priority, Task } from '../../api/generated/replies';
import { StatusIcon } from '../../kit/Badge';
import { capitalized } from '../../kit/format';
import { type Tone, toned } from '../../kit/tone';
import { Unsynced } from '../../kit/Unsynced';
import { describeDue } from './due';
import styles from './marks.module.css';
import { isOpen } from './words';

const LOOKS: Record<Priority, [LucideIcon, Tone]> = {
  critical: [ChevronsUp, 'bad'],
  high: [ChevronUp, 'warn'],
  normal: [Minus, 'neutral'],
  low: [ChevronDown, 'neutral'],
};

export function PriorityMark({ priority }: { priority: Priority }) {
  const [icon, tone] = LOOKS[priority];
  return <StatusIcon icon={icon} tone={tone} label={`${capitalized(priority)} priority`} />;
}

/** Whatever is out of the ordinary. */
export function Flags({ task }: { task: Task }) {
  return (
    <>
      {task.blocked && isOpen(task.status) && <StatusIcon icon={Lock} label="Blocked" />}
      {task.conflicts.length + task.cycles.length > 0 && (
        <StatusIcon icon={GitBranch} tone="warn" label="Has a conflict" />
      )}
      <Unsynced id={task.id} />
    </>
  );
}

export function StepCount({ task: { steps }, class: className }: { task: Task; class?: string }) {
  if (!steps.length) return null;
  return (
    <span class={clsx(styles.mark, toned('neutral'), className)}>
      <ListChecks role="img" aria-label="Steps" />
      {steps.filter((step) => step.done).length}/{steps.length}
    </span>
  );
}

export function DueMark({ task: { due, repeat, status } }: { task: Task }) {
  if (!due) return null;
  const { label, isOverdue, isToday } = describeDue(due);
  const urgency = isOverdue ? 'bad' : isToday ? 'warn' : 'neutral';
  const tone = isOpen(status) ? urgency : 'neutral';
  const Icon = repeat ? Repeat : Calendar;
  return (
    <span class={clsx(styles.mark, toned(tone))}>
      <Icon role="img" aria-label={tone === 'bad' ? 'Overdue' : 'Due'} />
      {label}
    </span>
  );
}
