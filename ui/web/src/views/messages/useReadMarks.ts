import type { RefObject } from 'preact';
import { useEffect } from 'preact/hooks';
import { call } from '../../api/client';
import type { Identity } from '../../api/generated/replies';
import { visible } from '../../api/visibility';

/** A message counts as read once two looks in a row find it, so not when it is scrolled past. */
const LOOK_MS = 500;

/** Marks the `data-unread` messages in an area as read, once they have been on the screen. */
export function useReadMarks(area: RefObject<HTMLElement | null>, me?: Identity): void {
  const [team, member] = [me?.team_id, me?.name];
  const isLooking = visible.value && !!me?.unread;

  useEffect(() => {
    if (!isLooking || !team || !member) return;
    let before: string[] = [];
    const timer = setInterval(() => {
      const unread = [...(area.current?.querySelectorAll<HTMLElement>('[data-unread]') ?? [])];
      const now = unread.filter(isOnScreen).flatMap(({ dataset }) => dataset.unread ?? []);
      const ids = now.filter((id) => before.includes(id));
      before = now.filter((id) => !ids.includes(id));
      // After a failure they are still unread, and a later look finds them again.
      if (ids.length > 0) call('message.mark_read', { team, member, ids }).catch(() => undefined);
    }, LOOK_MS);
    return () => clearInterval(timer);
  }, [area, team, member, isLooking]);
}

/** Unlike an intersection, a hit test also fails under a dialog or a pane. */
function isOnScreen(element: HTMLElement) {
  const { left, width, top, bottom } = element.getBoundingClientRect();
  const middle = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  return element.contains(document.elementFromPoint(left + width / 2, middle));
}
