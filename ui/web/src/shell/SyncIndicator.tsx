import { connection, pulse } from '../api/session';
import { Dot } from '../kit/Badge';
import { describeSync } from '../kit/syncState';

const DOWN = {
  label: 'Reconnecting',
  tone: 'warn',
  meaning: 'The daemon does not answer.',
} as const;

export function SyncIndicator({ class: className }: { class?: string }) {
  const state = connection.value === 'down' ? DOWN : pulse.value && describeSync(pulse.value);
  if (!state) return null;
  return (
    <a href="#/machines" class={className} title={state.meaning}>
      <Dot tone={state.tone} />
      <span role="status" aria-label="Sync">
        {state.label}
      </span>
    </a>
  );
}
