import { useEffect, useMemo, useReducer, useState } from 'preact/hooks';
import { Unreachable } from '../../../api/client';
import type { Job, Update } from '../../../api/generated/replies';
import { connection } from '../../../api/session';
import { visible } from '../../../api/visibility';
import { runErrand } from '../../../errands/run';
import { attemptName } from '../../../errands/signing';
import { readingOf, type Sink } from './readings';

const PAINT_MS = 100;
const RETRY_MS = 1000;

export interface Stream {
  isOver: boolean;
  error?: Error;
  retry: () => void;
}

/** Feeds one attempt's output, or its events, to a sink: each piece once, however often it reconnects. */
export function useLogs<Kept extends Sink>(job: Job, events: boolean, Kind: new () => Kept) {
  const [name, { attempt }] = [attemptName(job), job];
  const reading = useMemo(() => readingOf(`${name} ${events}`, Kind), [name, events, Kind]);
  const [isOver, setOver] = useState(false);
  const [error, setError] = useState<Error>();
  const [, repaint] = useReducer<number, void>((count) => count + 1, 0);
  const [tries, retry] = useReducer<number, void>((count) => count + 1, 0);
  const isWanted = !isOver && visible.value && connection.value === 'up';

  useEffect(() => {
    if (!isWanted) return;
    const stop = new AbortController();
    let painted = reading.end;
    const painter = setInterval(() => {
      if (painted !== reading.end) repaint();
      painted = reading.end;
    }, PAINT_MS);

    function listen(update: Update) {
      if (update.type !== 'value' || stop.signal.aborted) return;
      const piece = update.value as { output: string; attempt: number; end: number };
      if (piece.attempt !== attempt) return;
      reading.sink.append(piece.output);
      reading.end = piece.end;
    }

    setError(undefined);
    const errand = { kind: 'logs', job: name, events, skip: reading.end } as const;
    runErrand({ errand }, listen, stop.signal).then(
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
  }, [name, attempt, events, reading, isWanted, tries]);

  const stream: Stream = { isOver, error, retry };
  return [reading.sink, stream] as const;
}
