import { Dialog } from '../kit/Dialog';
import { Keys } from '../kit/Keys';
import { shortcuts } from '../kit/shortcuts';
import styles from './ShortcutSheet.module.css';

export function ShortcutSheet({ onClose }: { onClose: () => void }) {
  const distinct = new Map(shortcuts.value.map(({ keys, does }) => [keys, does]));
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <ul class={styles.sheet}>
        {[...distinct].map(([keys, does]) => (
          <li key={keys}>
            {does}
            <Keys keys={keys} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
