import { Keyboard, Search } from 'lucide-preact';
import { pulse } from '../api/session';
import { IconButton } from '../kit/Button';
import { Keys } from '../kit/Keys';
import { Text } from '../kit/Text';
import styles from './Sidebar.module.css';
import { SyncIndicator } from './SyncIndicator';
import { nextTheme, theme } from './theme';
import { type ViewEntry, VIEWS } from './views';

const MOST_COUNTED = 99;

interface Props {
  current: ViewEntry;
  onSearch: () => void;
  onShortcuts: () => void;
}

/** At the width of a phone it is two rows across the top. */
export function Sidebar({ current, onSearch, onShortcuts }: Props) {
  return (
    <aside class={styles.sidebar}>
      <div class={styles.machine}>
        <img src="icon.svg" alt="" width={20} height={20} />
        <Text class="truncate">{pulse.value?.name ?? ''}</Text>
      </div>
      <button type="button" title="Search" class={styles.search} onClick={onSearch}>
        <Search aria-hidden />
        <span class="wide-only">Search</span>
        <Keys keys="$mod+k" />
      </button>
      <nav aria-label="Views" class={styles.views}>
        {VIEWS.map((view) => (
          <ViewLink key={view.path} view={view} isCurrent={view === current} />
        ))}
      </nav>
      <div class={styles.foot}>
        <SyncIndicator class={styles.sync} />
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          class="wide-only"
          onClick={onShortcuts}
        />
        <IconButton
          icon={theme.value.icon}
          label={`Theme: ${theme.value.name}`}
          onClick={nextTheme}
        />
      </div>
    </aside>
  );
}

function ViewLink({ view, isCurrent }: { view: ViewEntry; isCurrent: boolean }) {
  const count = (pulse.value && view.count?.(pulse.value)) ?? 0;
  return (
    <a href={`#${view.path}`} aria-current={isCurrent ? 'page' : undefined} class={styles.view}>
      <view.icon aria-hidden />
      <span class={styles.name}>{view.name}</span>
      {count > 0 && (
        <span class={styles.count}>{count > MOST_COUNTED ? `${MOST_COUNTED}+` : count}</span>
      )}
    </a>
  );
}
