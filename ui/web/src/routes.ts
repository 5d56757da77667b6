import { signal } from '@preact/signals';
import { call } from './api/client';
import { toastFailure } from './kit/toast';

/** What a view gets from `#/view/id/detail`. An `id` of `new` asks for its dialog. */
export interface ViewProps {
  id?: string;
  detail?: string;
}

const VIEW_OF: Record<string, string> = { task: 'tasks', knowledge: 'knowledge', job: 'jobs' };

export const route = signal(readRoute());

addEventListener('hashchange', () => (route.value = readRoute()));

/** Goes to a path such as `/tasks/3f9a`. A link needs only `href="#/tasks/3f9a"`. */
export function navigate(path: string, options?: { replace?: boolean }): void {
  if (options?.replace) location.replace(`#${path}`);
  else location.hash = path;
  route.value = readRoute();
}

/** The address of a task, note or job. */
export function hrefOf(kind: string, id: string): string | undefined {
  const view = VIEW_OF[kind];
  return view && `#/${view}/${id}`;
}

/** Also opens a message, whose address takes a look-up of its team. */
export function openRecord(kind: string, id: string): void {
  const href = hrefOf(kind, id);
  if (href) navigate(href.slice(1));
  if (kind !== 'message') return;
  call('message.show', { id }).then(
    ({ team }) => navigate(`/messages/${encodeURIComponent(team)}/${id}`),
    toastFailure,
  );
}

function readRoute(): ViewProps & { view?: string } {
  try {
    const [view, id, detail] = location.hash
      .split('/')
      .slice(1)
      .filter(Boolean)
      .map(decodeURIComponent);
    return { view, id, detail };
  } catch {
    return {};
  }
}
