import clsx from 'clsx';
import { useEffect, useState } from 'preact/hooks';
import { connection, greeting, pulse } from '../api/session';
import { Boundary } from '../kit/Boundary';
import { useShortcuts } from '../kit/shortcuts';
import { navigate, route } from '../routes';
import { Banners } from './Banners';
import { Broken } from './Broken';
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
        <Banners />
        <Boundary subject={route.value} fallback={(error) => <Broken error={error} />}>
          <view.component id={id} detail={detail} />
        </Boundary>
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
