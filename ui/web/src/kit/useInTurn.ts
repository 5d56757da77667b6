// Many texts that each take a moment would add up to a frozen page.

import { useEffect, useMemo, useReducer } from 'preact/hooks';

const SLICE_MS = 100;

const waiting = new Set<() => void>();
let spent = 0;
let pause: number | undefined;

/** The result of `work`, or nothing while it waits because this turn has had its share of such work. */
export function useInTurn<Result>(work: () => Result): Result | undefined {
  const [, repaint] = useReducer<number, void>((count) => count + 1, 0);
  const job = useMemo(() => ({ work, outcome: undefined as Outcome<Result> | undefined }), [work]);
  if (spent < SLICE_MS) job.outcome ??= timed(job.work);

  useEffect(() => {
    if (job.outcome) return;
    const run = () => {
      job.outcome ??= timed(job.work);
      repaint();
    };
    waiting.add(run);
    pause ??= window.setTimeout(nextTurn);
    return () => void waiting.delete(run);
  }, [job]);

  if (job.outcome && 'error' in job.outcome) throw job.outcome.error;
  return job.outcome?.result;
}

type Outcome<Result> = { result: Result } | { error: Error };

function timed<Result>(work: () => Result): Outcome<Result> {
  const start = performance.now();
  try {
    return { result: work() };
  } catch (error) {
    return { error: error as Error };
  } finally {
    spent += performance.now() - start;
    pause ??= window.setTimeout(nextTurn);
  }
}

function nextTurn() {
  [spent, pause] = [0, undefined];
  for (const run of waiting) {
    if (spent >= SLICE_MS) return;
    waiting.delete(run);
    run();
  }
}
