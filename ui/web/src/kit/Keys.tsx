import styles from './Keys.module.css';

const NAMES: Record<string, string> = {
  $mod: navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl',
  Escape: 'Esc',
};

/** A shortcut as key caps. A modifier in brackets is optional, and left out. */
export function Keys({ keys }: { keys: string }) {
  const caps = keys.split(/[ +]/).filter((key) => !key.startsWith('['));
  return (
    <span class={styles.keys}>
      {caps.map((key, index) => (
        <kbd key={index}>{NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key)}</kbd>
      ))}
    </span>
  );
}
