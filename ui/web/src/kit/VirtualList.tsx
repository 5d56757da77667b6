import clsx from 'clsx';
import type { ComponentChildren, Ref } from 'preact';
import { useId, useImperativeHandle, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatCount } from './format';
import { useShortcuts } from './shortcuts';
import { useReach } from './useReach';
import { useVirtualizer } from './useVirtualizer';
import styles from './VirtualList.module.css';

const FOLLOWING = { anchorTo: 'end', followOnAppend: true, scrollEndThreshold: 24 } as const;

export interface ListProps<Row> {
  label: string;
  /** In pixels. With `measured` it is only an estimate. */
  rowHeight: number;
  measured?: boolean;
  /** For a list that grows at its end: it starts there, and stays there unless scrolled up. */
  fromEnd?: boolean;
  /** What a row holds. It is laid out as a flex row. */
  children: (row: Row, index: number) => ComponentChildren;
  /** On a click, and on Enter. */
  onOpen?: (row: Row) => void;
  /** Whether a row is the one that is open. */
  isSelected?: (row: Row) => boolean;
  /** For one list of several: `j` and `k` then move in it only while it has the focus. */
  secondary?: boolean;
  class?: string;
  rowClass?: string;
}

/** For a parent that moves the cursor between several lists. */
export interface ListHandle<Row> {
  cursor: number;
  /** The row under the cursor. */
  row: Row | undefined;
  hasFocus: () => boolean;
  /** It also takes the focus. */
  moveTo: (index: number) => void;
}

interface Props<Row> extends ListProps<Row> {
  handle?: Ref<ListHandle<Row>>;
  count: number;
  /** Nothing, for a row that is still on its way. */
  rowAt: (index: number) => Row | undefined;
  onRange?: (first: number, last: number) => void;
}

/** A list of any length, of which only the rows in view are rendered. It is one stop for Tab. */
export function VirtualList<Row>(props: Props<Row>) {
  const { rowHeight, measured, fromEnd, onOpen, onRange } = props;
  const { skipped, count } = useReach(props.count, rowHeight, fromEnd);
  const rowAt = (index: number) => props.rowAt(skipped + index);
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [wanted, setCursor] = useState(-1);
  const cursor = Math.min(wanted, count - 1);
  const virtualizer = useVirtualizer({
    count,
    overscan: 8,
    estimateSize: () => rowHeight,
    getScrollElement: () => scroller.current,
    ...(fromEnd && { ...FOLLOWING, initialOffset: count * rowHeight }),
  });
  useLayoutEffect(() => {
    if (fromEnd) virtualizer.scrollToEnd();
  }, [fromEnd, virtualizer]);
  const items = virtualizer.getVirtualItems();
  const [first, last] = [items[0]?.index ?? 0, items.at(-1)?.index ?? 0];
  useLayoutEffect(
    () => onRange?.(skipped + first, skipped + last),
    [onRange, skipped, first, last],
  );

  function moveTo(index: number) {
    const next = Math.max(0, Math.min(index, count - 1));
    setCursor(next);
    virtualizer.scrollToIndex(next);
    scroller.current?.focus();
  }

  useImperativeHandle(props.handle ?? null, () => ({
    cursor,
    row: rowAt(cursor),
    hasFocus: () => document.activeElement === scroller.current,
    moveTo,
  }));

  function moveBy(step: number) {
    moveTo((fromEnd && cursor < 0 ? count : cursor) + step);
  }

  function open(index: number) {
    const row = rowAt(index);
    setCursor(index);
    if (row) onOpen?.(row);
  }

  function onKeyDown(event: KeyboardEvent) {
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (event.target !== scroller.current || event.defaultPrevented || !isPlain) return;
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight);
    const steps: Record<string, number> = {
      j: 1,
      ArrowDown: 1,
      k: -1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: count,
      Home: -count,
    };
    const step = steps[event.key];
    if (step !== undefined) moveBy(step);
    else if (event.key === 'Enter') open(cursor);
    else return;
    event.preventDefault();
  }

  useShortcuts(
    props.secondary
      ? []
      : [
          { keys: 'j', does: 'Next row', run: () => moveBy(1) },
          { keys: 'k', does: 'Previous row', run: () => moveBy(-1) },
        ],
  );

  const hasCursor = cursor >= first && cursor <= last;
  const beyond = count < props.count && (
    <p class={clsx(styles.beyond, 'muted')}>
      This list holds the {fromEnd ? 'last' : 'first'} {formatCount(count)} of{' '}
      {formatCount(props.count)}.
    </p>
  );
  return (
    <>
      <div
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={props.label}
        aria-rowcount={count}
        aria-activedescendant={hasCursor ? `${id}-${cursor}` : undefined}
        class={clsx(styles.list, props.class)}
        onKeyDown={onKeyDown}
      >
        <div
          role="rowgroup"
          class={styles.rows}
          style={{ height: `${virtualizer.getTotalSize()}px` }}
        >
          {items.map(({ index, start }) => {
            const row = rowAt(index);
            return (
              <div
                key={index}
                id={`${id}-${index}`}
                ref={measured ? virtualizer.measureElement : undefined}
                role="row"
                data-index={index}
                aria-rowindex={index + 1}
                aria-selected={row && props.isSelected?.(row)}
                aria-busy={!row}
                class={clsx(styles.row, onOpen && styles.opens, index === cursor && styles.cursor)}
                style={{
                  top: `${start}px`,
                  height: measured && row ? undefined : `${rowHeight}px`,
                }}
                onClick={() => open(index)}
              >
                <div role="gridcell" class={clsx(styles.cell, props.rowClass)}>
                  {row && props.children(row, skipped + index)}
                </div>
              </div>
            );
          })}
        </div>
      </div>
      {beyond}
    </>
  );
}
