import clsx from 'clsx';
import { useEffect, useState } from 'preact/hooks';
import { connection, greeting, pulse } from '../api/session';
import { Notice } from '../kit/Notice';
import { useShortcuts } from '../kit/shortcuts';
import { navigate, route } from '../routes';
import { Palette } from './Palette';
import styles from './Shell.module.css';
import { ShortcutSheet } from './ShortcutSheet';
import { Sidebar } from './Sidebar';
import { type ViewEntry, VIEWS } from './views';

export function Shell() {
  const { view: name, id, detail } = route.value;
  const view = VIEWS.find(({ path }) => path === `/${name}`) ?? VIEWS[0];
  const [overlay, setOverlay] = useState<'palette' | 'shortcuts'>();
  const close = () => setOverlay(undefined);
  const openPalette = () => setOverlay('palette');
  const openShortcuts = () => setOverlay('shortcuts');

  useShortcuts(
    [
      { keys: '$mod+k', does: 'Search, or run a command', run: openPalette },
      { keys: 'Shift+?', does: 'Show these shortcuts', run: openShortcuts },
      ...VIEWS.map(({ key, name, path }) => ({
        keys: `g ${key}`,
        does: `Go to ${name}`,
        run: () => navigate(path),
      })),
    ],
    { global: true },
  );

  // The view reads its data while the greeting is on its way, unseen in case the wizard is due.
  const isUngreeted = !greeting.value && connection.value === 'up';
  return (
    <div class={clsx(styles.shell, isUngreeted && styles.unseen)}>
      <Title view={view} />
      <Sidebar current={view} onSearch={openPalette} onShortcuts={openShortcuts} />
      <main class={styles.main}>
        {connection.value === 'down' && (
          <Notice
            tone="warn"
            class={styles.banner}
            message="The daemon does not answer, so this may be out of date. Start it with `agents node start`, and this page reconnects by itself."
          />
        )}
        <view.component id={id} detail={detail} />
      </main>
      {overlay === 'palette' && <Palette onClose={close} />}
      {overlay === 'shortcuts' && <ShortcutSheet onClose={close} />}
    </div>
  );
}

function Title({ view }: { view: ViewEntry }) {
  const waiting = pulse.value?.waiting;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${view.name} · agents`;
  }, [view, waiting]);
  return null;
}
