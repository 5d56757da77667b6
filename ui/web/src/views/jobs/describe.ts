import type { Job } from '../../api/generated/replies';
import { pulse } from '../../api/session';
import { shortId } from '../../kit/format';

const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

/** The prompt, or the command. It is for telling jobs apart: only the spec is exact. */
export function titleOf({ action }: Job): string {
  if (action.agent) return action.agent.prompt;
  const [program, option, script, ...more] = action.command;
  const isScript = program === 'sh' && option === '-c' && more.length === 0;
  return (isScript && script) || action.command.join(' ');
}

export function isReachable({ node }: Job): boolean {
  return node === pulse.value?.name || !!pulse.value?.online.includes(node);
}

export function nameOf(job: Job): string {
  return `job ${shortId(job.id)}`;
}

/** An attempt as it is typed in a terminal. */
export function shortAttempt(job: Job): string {
  return `${shortId(job.id)}-${job.attempt}`;
}

export function formatCost(millionths: number): string {
  return millionths > 0 && millionths < 10_000 ? '<$0.01' : dollars.format(millionths / 1e6);
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
