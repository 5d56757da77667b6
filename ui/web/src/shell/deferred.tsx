import { signal } from '@preact/signals';
import type { ComponentType } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { connection } from '../api/session';

/** A component whose code is fetched when it is first shown. */
export function deferred<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const loaded = signal<ComponentType<Props> | undefined>(undefined);
  let missed = false;

  return function Deferred(props: Props) {
    const isUp = connection.value === 'up';
    useLayoutEffect(() => {
      if (!isUp) return;
      // A browser remembers an import that failed, and only a new page tries it again.
      if (missed) location.reload();
      load().then(
        (component) => (loaded.value = component),
        () => (missed = true),
      );
    }, [isUp]);
    return loaded.value ? <loaded.value {...props} /> : null;
  };
}
