import type { ComponentChildren } from 'preact';
import { useCallback, useLayoutEffect, useState } from 'preact/hooks';
import { type Row, useWindow, type WindowArgs, type WindowOperation } from '../api/useWindow';
import { Unread } from './Empty';
import { type ListProps, VirtualList } from './VirtualList';

interface Props<Op extends WindowOperation> extends ListProps<Row<Op>> {
  op: Op;
  args: WindowArgs<Op>;
  /** Shown in place of a list with no rows. */
  empty: ComponentChildren;
  onTotal?: (total: number) => void;
}

/** A live list over one of the `*.window` operations. Other arguments start it from the top. */
export function WindowList<Op extends WindowOperation>(props: Props<Op>) {
  return <OneList key={JSON.stringify([props.op, props.args])} {...props} />;
}

function OneList<Op extends WindowOperation>({ op, args, empty, onTotal, ...list }: Props<Op>) {
  const [range, setRange] = useState({ first: 0, last: 0 });
  const onRange = useCallback((first: number, last: number) => setRange({ first, last }), []);
  const { total, error, rowAt } = useWindow(op, args, range.first, range.last);
  useLayoutEffect(() => {
    if (total !== undefined) onTotal?.(total);
  }, [onTotal, total]);

  if (total === undefined) return <Unread error={error} />;
  if (total === 0) return <>{empty}</>;
  return <VirtualList {...list} count={total} rowAt={rowAt} onRange={onRange} />;
}
