import { signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { createKeybindingsHandler } from 'tinykeys';

export interface Shortcut {
  /** As tinykeys spells them: `c`, `g t`, `$mod+k`. */
  keys: string;
  /** What the `?` sheet says of it. */
  does: string;
  run: () => void;
}

const TYPING = 'textarea, select, input:not([type=radio], [type=checkbox])';

/** Those that work at this moment. */
export const shortcuts = signal<Shortcut[]>([]);

/**
 * Binds keys for as long as the caller is rendered. None works in a dialog, and in a field only
 * those with `$mod`. Those that are `global` come first, so that `g j` is not also a `j`.
 */
export function useShortcuts(list: Shortcut[], { global = false } = {}): void {
  const latest = useRef(list);
  latest.current = list;
  const bound = list.map(({ keys }) => keys).join();

  useLayoutEffect(() => {
    const own = latest.current;
    const bindings = own.map(({ keys }, index) => {
      const press = (event: KeyboardEvent) => {
        // After a match tinykeys keeps the other sequences begun, and `g w j` would also be `g j`.
        handle = newHandler();
        if (event.defaultPrevented) return;
        event.preventDefault();
        latest.current[index]?.run();
      };
      return [keys, press] as const;
    });
    const newHandler = () => createKeybindingsHandler(Object.fromEntries(bindings), { ignore });
    let handle = newHandler();
    const listen = (event: KeyboardEvent) => handle(event);
    addEventListener('keydown', listen, global);
    shortcuts.value = [...shortcuts.value, ...own];
    return () => {
      removeEventListener('keydown', listen, global);
      shortcuts.value = shortcuts.value.filter((other) => !own.includes(other));
    };
  }, [bound, global]);
}

function ignore({ target, ctrlKey, metaKey }: KeyboardEvent) {
  const isTyping = target instanceof Element && target.matches(TYPING);
  return (isTyping && !ctrlKey && !metaKey) || !!document.querySelector('dialog[open]');
}
