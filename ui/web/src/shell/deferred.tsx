import { signal } from '@preact/signals';
import { RefreshCw } from 'lucide-preact';
import type { ComponentType } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { isOutdated, noteBundle } from '../api/bundle';
import { call, SignedOut, Unreachable } from '../api/client';
import { connection, pulse } from '../api/session';
import { Empty } from '../kit/Empty';
import { Broken } from './Broken';

/** A component whose code is fetched when it is first shown. */
export function deferred<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const loaded = signal<ComponentType<Props> | undefined>(undefined);
  const failure = signal<Error | undefined>(undefined);

  async function fetchCode() {
    try {
      // This shows that the port is still the daemon's, and that it serves this page's version.
      noteBundle(await call('console.pulse', {}));
      if (!isOutdated.value) loaded.value = await load();
    } catch (error) {
      // The shell tells of those two, and the next pulse brings another try.
      if (error instanceof Unreachable || error instanceof SignedOut) return;
      failure.value = error as Error;
    }
  }

  return function Deferred(props: Props) {
    const awaited = !loaded.value && connection.value === 'up' && (pulse.value ?? true);
    useLayoutEffect(() => {
      if (awaited) void fetchCode();
    }, [awaited]);

    if (loaded.value) return <loaded.value {...props} />;
    if (isOutdated.value) return <Empty icon={RefreshCw} title="Reload to open this view" />;
    // A browser remembers an import that failed, and only a new page tries it again.
    return failure.value ? <Broken error={failure.value} /> : null;
  };
}
