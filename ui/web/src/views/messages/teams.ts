import type { Identity, Message } from '../../api/generated/replies';
import { useLive } from '../../api/queries';

/** Members come and go without a change to the log. */
const PRESENCE_MS = 10_000;

/** It asks the other machines who is there, so nothing that could do without it should wait. */
export function useTeams() {
  return useLive('team.list', {}, { every: PRESENCE_MS });
}

/** The members that this page may speak as. An agent is never one of them. */
export function usePeopleHere(): Identity[] | undefined {
  return useLive('team.whoami', {}).data?.filter(({ agent }) => !agent);
}

export function pathOf({ id, name }: { id: string; name: string }): string {
  return `/messages/${name === 'new' ? id : encodeURIComponent(name)}`;
}

export function isSameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export function isUnreadBy(me: Identity | undefined, { receipts }: Message): boolean {
  return receipts.some(([name, progress]) => name === me?.name && progress !== 'read');
}

export function recipientsOf({ to }: { to: string }): string {
  return to === 'all' ? 'everyone' : to.replaceAll(',', ', ');
}
