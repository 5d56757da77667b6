import { isOutdated } from '../api/bundle';
import { here } from '../api/prefix';
import { connection } from '../api/session';
import { Notice } from '../kit/Notice';
import { ReloadButton } from './ReloadButton';
import styles from './Shell.module.css';

export function Banners() {
  if (connection.value === 'down') {
    return (
      <Notice
        tone="warn"
        class={styles.banner}
        message="The daemon does not answer, so this may be out of date."
        hint={`Start it with \`${here('agents node start')}\`, and this page reconnects by itself. If the console was closed, \`${here('agents console')}\` opens it again.`}
      />
    );
  }
  if (!isOutdated.value) return null;
  return (
    <Notice
      tone="accent"
      class={styles.banner}
      message="The console has a new version. Reloading keeps your drafts."
    >
      <ReloadButton />
    </Notice>
  );
}
