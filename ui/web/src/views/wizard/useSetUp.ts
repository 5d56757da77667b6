import { useRef, useState } from 'preact/hooks';
import { Failed } from '../../api/client';
import type { Update } from '../../api/generated/replies';
import type { Errand } from '../../api/generated/requests';
import { isSettingUp } from '../../api/session';
import { runErrand } from '../../errands/run';

/** Runs the errand that sets this machine up. The session notices the outcome, and moves on. */
export function useSetUp() {
  /** There are none while the form is being filled in. */
  const [updates, setUpdates] = useState<Update[]>();
  const [failure, setFailure] = useState<Failed>();
  const running = useRef<AbortController>(undefined);

  async function start(errand: Errand) {
    const { signal } = (running.current = new AbortController());
    setFailure(undefined);
    setUpdates([]);
    isSettingUp.value = true;
    try {
      await runErrand(
        { errand },
        (update) => setUpdates((said) => said && [...said, update]),
        signal,
      );
    } catch (error) {
      if (error instanceof Failed) setFailure(error);
      setUpdates(undefined);
    } finally {
      isSettingUp.value = false;
    }
  }

  function abandon() {
    running.current?.abort();
    setUpdates(undefined);
  }

  return { updates, failure, start, abandon };
}
