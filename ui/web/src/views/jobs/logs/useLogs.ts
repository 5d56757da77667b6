import { useEffect, useReducer, useRef, useState } from 'preact/hooks';
import { Unreachable } from '../../../api/client';
import type { Job, Update } from '../../../api/generated/replies';
import { connection } from '../../../api/session';
import { visible } from '../../../api/visibility';
import { runErrand } from '../../../errands/run';
import { attemptName } from '../../../errands/signing';

const PAINT_MS = 100;
const RETRY_MS = 1000;

export interface Stream {
  isOver: boolean;
  error?: Error;
  retry: () => void;
}

/** Feeds one attempt's output, or its events, to a sink: each piece once, however often it reconnects. */
export function useLogs(job: Job, events: boolean, sink: { append(text: string): void }): Stream {
  const attempt = attemptName(job);
  const received = useRef(0);
  const [isOver, setOver] = useState(false);
  const [error, setError] = useState<Error>();
  const [, repaint] = useReducer<number, void>((count) => count + 1, 0);
  const [tries, retry] = useReducer<number, void>((count) => count + 1, 0);
  const isWanted = !isOver && visible.value && connection.value === 'up';

  useEffect(() => {
    if (!isWanted) return;
    const stop = new AbortController();
    let [painted, position] = [received.current, 0];
    const painter = setInterval(() => {
      if (painted !== received.current) repaint();
      painted = received.current;
    }, PAINT_MS);

    // Every stream starts from the beginning.
    function listen(update: Update) {
      if (update.type !== 'value' || stop.signal.aborted) return;
      const { output } = update.value as { output: string };
      const fresh = output.slice(Math.max(0, received.current - position));
      position += output.length;
      received.current += fresh.length;
      if (fresh) sink.append(fresh);
    }

    setError(undefined);
    runErrand({ errand: { kind: 'logs', job: attempt, events } }, listen, stop.signal).then(
      () => setOver(true),
      (failure: Error) => {
        if (stop.signal.aborted) return;
        if (failure instanceof Unreachable)
          setTimeout(() => stop.signal.aborted || retry(), RETRY_MS);
        else setError(failure);
      },
    );
    return () => {
      stop.abort();
      clearInterval(painter);
      repaint();
    };
  }, [attempt, events, sink, isWanted, tries]);

  return { isOver, error, retry };
}
