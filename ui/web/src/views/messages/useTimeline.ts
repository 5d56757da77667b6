// The daemon counts from the newest message, so each arrival shifts all its offsets. Here messages are
// counted from the oldest, which gives each a position that stays, and so do the pages.

import { useQueries } from '@tanstack/preact-query';
import { call } from '../../api/client';
import type { Message, MessageWindow } from '../../api/generated/replies';
import { useLive } from '../../api/queries';

const NEWEST = 30;
const PAGE = 50;
/** Rows beyond those rendered that are read ahead. */
const AHEAD = 20;

/** Messages in a row, from the position `last` backwards. */
interface Stretch {
  last: number;
  rows: Message[];
}

/** All that the first paint needs. */
export function useNewest(team: string) {
  return useLive('message.window', { team, offset: 0, limit: NEWEST });
}

/** Looks messages up by position. It reads only the pages around `range`. */
export function useTimeline(
  team: string,
  { total, rows }: MessageWindow,
  range?: { first: number; last: number },
) {
  const pageOf = (position: number) =>
    Math.floor(Math.max(0, Math.min(position, total - 1)) / PAGE);
  const firstPage = range ? pageOf(range.first - AHEAD) : 0;
  const length = range ? pageOf(range.last + AHEAD) - firstPage + 1 : 0;
  const pages = useQueries({
    queries: Array.from({ length }, (_, index) => ({
      queryKey: ['timeline', team, firstPage + index],
      queryFn: ({ signal }: { signal: AbortSignal }) =>
        readPage(team, firstPage + index, total, signal),
    })),
  });

  const stretches = [{ last: total - 1, rows }, ...pages.flatMap(({ data }) => data ?? [])];
  return (position: number): Message | undefined =>
    stretches.map(({ last, rows }) => rows[last - position]).find(Boolean);
}

async function readPage(team: string, page: number, assumed: number, signal: AbortSignal) {
  const read = async (total: number): Promise<Stretch & { total: number }> => {
    const offset = Math.max(0, total - (page + 1) * PAGE);
    const reply = await call('message.window', { team, offset, limit: PAGE }, signal);
    return { ...reply, last: reply.total - 1 - offset };
  };
  const stretch = await read(assumed);
  return stretch.total === assumed ? stretch : read(stretch.total);
}
