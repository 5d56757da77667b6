import type { Pulse, SyncState } from '../api/generated/replies';
import { formatCount } from './format';
import type { Tone } from './tone';

const STATES: Record<SyncState, { word: string; tone: Tone; meaning: string }> = {
  synced: {
    word: 'Synced',
    tone: 'good',
    meaning: 'All that this machine wrote is stored elsewhere too.',
  },
  syncing: { word: 'Syncing', tone: 'accent', meaning: 'Some changes are not confirmed yet.' },
  offline: {
    word: 'Offline',
    tone: 'warn',
    meaning: 'No relay or machine answers. Changes wait here, and merge later.',
  },
  paused: {
    word: 'Paused',
    tone: 'warn',
    meaning: 'Syncing is switched off. Changes wait here, and merge later.',
  },
  alone: {
    word: 'Local only',
    tone: 'neutral',
    meaning: 'There is no relay and no other machine to sync with.',
  },
  revoked: {
    word: 'Revoked',
    tone: 'bad',
    meaning: 'This machine was cut off. Nothing that it writes reaches the others.',
  },
};

/** How this machine stands with the others, in words. */
export function describeSync({ state, unsynced }: Pulse) {
  const { word, tone, meaning } = STATES[state];
  if (!unsynced || state === 'alone') return { label: word, tone, meaning };
  const backlog = `${formatCount(unsynced)} unsynced`;
  return { label: state === 'syncing' ? backlog : `${word} · ${backlog}`, tone, meaning };
}
