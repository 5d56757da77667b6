import { type Query, QueryClient, queryOptions, useQuery } from '@tanstack/preact-query';
import { type Args, call, type Operation, type Reply } from './client';

/** Nothing goes stale with time, and nothing is retried: the pulse says when to ask again. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, gcTime: 60_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export function queryOf<Op extends Operation>(op: Op, args: Args<Op>) {
  return queryOptions<Reply<Op>>({
    queryKey: [op, args],
    queryFn: ({ signal }) => call(op, args, signal),
  });
}

interface LiveOptions {
  enabled?: boolean;
  /** Shows the reply to the previous arguments until the new one is here. */
  keepPrevious?: boolean;
  /** In milliseconds, for what changes without a beat, such as a machine's load. */
  every?: number;
}

/** The reply to an operation, kept current. */
export function useLive<Op extends Operation>(op: Op, args: Args<Op>, options: LiveOptions = {}) {
  return useQuery({
    ...queryOf(op, args),
    enabled: options.enabled,
    refetchInterval: options.every,
    placeholderData: options.keepPrevious ? (previous) => previous : undefined,
  });
}

/** Those whose answer was under way when something changed, and so may miss it. */
const overtaken = new WeakSet<Query>();

/** Asks again for all that is on screen. Each query has one request in flight at most. */
export function refresh(): void {
  for (const query of queries.getQueryCache().getAll()) {
    if (query.state.fetchStatus === 'fetching') overtaken.add(query);
    else invalidate(query);
  }
}

queries.getQueryCache().subscribe((event) => {
  const query = event.query as Query;
  if (query.state.fetchStatus === 'idle' && overtaken.delete(query)) {
    queueMicrotask(() => invalidate(query));
  }
});

function invalidate({ queryKey }: Query) {
  void queries.invalidateQueries({ queryKey, exact: true });
}
