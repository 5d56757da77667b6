import type { NodeStatus } from '../../api/generated/replies';
import { here } from '../../api/prefix';
import { counted } from '../../kit/format';

interface Trouble {
  tone: 'warn' | 'bad';
  message: string;
  hint?: string | null;
}

/** What a node's status says is wrong, the worst first. */
export function troublesIn(status: NodeStatus): Trouble[] {
  const troubles: Trouble[] = [];
  const add = (tone: Trouble['tone'], message: string, hint?: string | null) =>
    troubles.push({ tone, message, hint });
  const entries = (count: number) => counted(count, 'entry', 'entries');

  if (status.revoked)
    add('bad', 'This machine was revoked.', 'Nothing that it writes reaches the others.');
  if (status.stranded) {
    add(
      'bad',
      `Damage on this disk holds up ${entries(status.stranded)}.`,
      `Run \`${here('agents log verify')}\` while a relay or another machine can be reached.`,
    );
  }
  if (status.jobs_blocked) add('warn', 'No job can start here.', status.jobs_blocked);
  if (status.paused)
    add(
      'warn',
      'Syncing is paused.',
      `Resume it under Machines, or with \`${here('agents sync resume')}\`.`,
    );
  for (const { url, connected, problem } of status.paused ? [] : status.relays) {
    if (!connected) add('warn', `The relay at ${url} is not connected.`, problem);
    else if (problem) add('warn', `The relay at ${url} refuses to store something.`, problem);
  }
  for (const { what } of status.forks) {
    add(
      'warn',
      `The home of ${what} was copied or restored, and then written to.`,
      'Both branches are merged. If you did not do that, revoke the machine.',
    );
  }
  for (const { what, count } of status.set_aside)
    add('warn', `Kept but not shown: ${entries(count)}.`, what);
  return troubles;
}
