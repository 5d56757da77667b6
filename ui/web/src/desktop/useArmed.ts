import { useEffect, useState } from 'preact/hooks';

const DELAY_MS = 700;

/** Whether the window has been in front for a moment, so that a click cannot be meant for another. */
export function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    let timer: number | undefined;
    const restart = () => {
      setArmed(false);
      clearTimeout(timer);
      if (document.hasFocus()) timer = window.setTimeout(() => setArmed(true), DELAY_MS);
    };
    const stop = new AbortController();
    for (const event of ['focus', 'blur'])
      addEventListener(event, restart, { signal: stop.signal });
    restart();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, []);
  return armed;
}
