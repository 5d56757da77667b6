import { BookOpen, ListTodo, type LucideIcon, MessageSquare, Plus } from 'lucide-preact';
import { matchSorter, rankings } from 'match-sorter';
import { useLive } from '../api/queries';
import { useDebounced } from '../kit/useDebounced';
import { navigate, openRecord } from '../routes';
import { theme, THEMES } from './theme';
import { VIEWS } from './views';

const MOST_HITS = 12;
const ICONS: Record<string, LucideIcon> = { task: ListTodo, message: MessageSquare };

export interface Choice {
  label: string;
  icon: LucideIcon;
  detail?: string;
  keys?: string;
  run: () => void;
}

const COMMANDS: Choice[] = [
  ...VIEWS.map(({ name, icon, key, path }) => ({
    label: `Go to ${name}`,
    icon,
    keys: `g ${key}`,
    run: () => navigate(path),
  })),
  ...VIEWS.flatMap(({ creates, path }) =>
    creates ? [{ label: creates, icon: Plus, run: () => navigate(`${path}/new`) }] : [],
  ),
  ...THEMES.map((it) => ({
    label: `Use the ${it.name} theme`,
    icon: it.icon,
    run: () => (theme.value = it),
  })),
];

/** What the palette offers for some words: the commands that match, and then records. */
export function useChoices(typed: string): { choices: Choice[]; isSearching: boolean } {
  const query = useDebounced(typed);
  const search = useLive(
    'search',
    { query, limit: MOST_HITS },
    { enabled: !!query, keepPrevious: true },
  );
  if (!typed) return { choices: COMMANDS, isSearching: false };

  const commands = matchSorter(COMMANDS, typed, { keys: ['label'], threshold: rankings.ACRONYM });
  const hits = (query ? (search.data ?? []) : []).map(({ id, kind, title, snippet }) => ({
    label: title,
    icon: ICONS[kind] ?? BookOpen,
    detail: snippet === title ? undefined : snippet,
    run: () => openRecord(kind, id),
  }));
  return { choices: [...commands, ...hits], isSearching: query !== typed || search.isFetching };
}
