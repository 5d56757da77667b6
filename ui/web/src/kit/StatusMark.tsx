import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CirclePlay,
  CircleSlash,
  CircleX,
  Clock,
  type LucideIcon,
  Signature,
} from 'lucide-preact';
import { Badge, StatusIcon } from './Badge';
import { capitalized } from './format';
import type { Tone } from './tone';

/** The statuses of tasks, and then those of jobs. */
const LOOKS: Record<string, [LucideIcon, Tone]> = {
  todo: [Circle, 'neutral'],
  doing: [CircleDot, 'accent'],
  waiting: [CirclePause, 'warn'],
  done: [CircleCheck, 'good'],
  dropped: [CircleSlash, 'neutral'],
  proposed: [Signature, 'warn'],
  approved: [CircleDashed, 'accent'],
  running: [CirclePlay, 'accent'],
  failed: [CircleX, 'bad'],
  interrupted: [CirclePause, 'warn'],
  declined: [CircleSlash, 'neutral'],
  cancelled: [CircleSlash, 'neutral'],
  expired: [Clock, 'neutral'],
  refused: [Ban, 'bad'],
};

/** The status of a task or a job, as an icon or, if `spelled`, as a badge. */
export function StatusMark({ status, spelled }: { status: string; spelled?: boolean }) {
  const [Icon, tone] = LOOKS[status] ?? [Circle, 'neutral'];
  if (!spelled) return <StatusIcon icon={Icon} tone={tone} label={capitalized(status)} />;
  return (
    <Badge tone={tone}>
      <Icon aria-hidden />
      {capitalized(status)}
    </Badge>
  );
}
