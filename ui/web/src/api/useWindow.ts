import { useQueries } from '@tanstack/preact-query';
import { useRef } from 'preact/hooks';
import type { Args, Operation, Reply } from './client';
import { queryOf } from './queries';

const PAGE = 50;

export type WindowOperation = Extract<Operation, `${string}.window`>;
export type WindowArgs<Op extends WindowOperation> = Omit<Args<Op>, 'offset' | 'limit'>;
export type Row<Op extends WindowOperation> = Reply<Op>['rows'][number];

/** The rows from `first` to `last` of a long list, kept current. Only their pages are read. */
export function useWindow<Op extends WindowOperation>(
  op: Op,
  args: WindowArgs<Op>,
  first: number,
  last: number,
) {
  const firstPage = Math.floor(first / PAGE);
  const pages = useQueries({
    queries: Array.from({ length: Math.floor(last / PAGE) - firstPage + 1 }, (_, index) =>
      queryOf(op, { ...args, offset: (firstPage + index) * PAGE, limit: PAGE } as Args<Op>),
    ),
  });

  // The length outlasts the pages that told it, or the list would collapse on a long jump.
  const latest = useRef<{ at: number; total?: number }>({ at: 0 });
  for (const { data, dataUpdatedAt } of pages) {
    if (data && dataUpdatedAt >= latest.current.at) {
      latest.current = { at: dataUpdatedAt, total: data.total };
    }
  }

  return {
    total: latest.current.total,
    error: pages.find((page) => page.error)?.error,
    rowAt: (index: number): Row<Op> | undefined =>
      pages[Math.floor(index / PAGE) - firstPage]?.data?.rows[index % PAGE],
  };
}
