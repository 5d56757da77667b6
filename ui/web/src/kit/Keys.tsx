import styles from './Keys.module.css';

const NAMES: Record<string, string> = {
  $mod: navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl',
  Escape: 'Esc',
};

/** A shortcut as key caps. A sign such as `?` says for itself that it takes Shift. */
export function Keys({ keys }: { keys: string }) {
  const caps = keys.replace(/Shift\+(?=\W)/, '').split(/[ +]/);
  return (
    <span class={styles.keys}>
      {caps.map((key, index) => (
        <kbd key={index}>{NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key)}</kbd>
      ))}
    </span>
  );
}
