import { ChevronRight } from 'lucide-preact';
import type { Change, Chunk, File } from 'parse-diff';
import { useState } from 'preact/hooks';
import { Badge } from '../../../kit/Badge';
import { Button } from '../../../kit/Button';
import { counted, formatCount } from '../../../kit/format';
import { tamed, Text } from '../../../kit/Text';
import styles from './Diff.module.css';

const LINES_STEP = 1000;

export function FileDiff({ file, startsOpen }: { file: File; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const { oldMode, newMode } = file;
  return (
    <details
      class={styles.file}
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <ChevronRight aria-hidden />
        <code>
          <Text>{pathOf(file)}</Text>
        </code>
        {file.new && <Badge tone="good">New</Badge>}
        {file.deleted && <Badge tone="bad">Deleted</Badge>}
        {oldMode && newMode && oldMode !== newMode && <Badge>{`${oldMode} → ${newMode}`}</Badge>}
        <Counts {...file} />
      </summary>
      {isOpen && <Hunks hunks={file.chunks} />}
    </details>
  );
}

export function Counts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span class={styles.counts}>
      {additions > 0 && <ins>+{formatCount(additions)}</ins>}
      {deletions > 0 && <del>−{formatCount(deletions)}</del>}
    </span>
  );
}

export function pathOf({ from = '', to = '', new: isNew, deleted }: File): string {
  if (deleted) return from;
  return isNew || from === to ? to : `${from} → ${to}`;
}

function Hunks({ hunks }: { hunks: Chunk[] }) {
  const [limit, setLimit] = useState(LINES_STEP);
  const lines = hunks.flatMap((hunk) => [hunk, ...hunk.changes]);
  if (lines.length === 0) return <p class={styles.rest}>It has no lines of text to compare.</p>;
  return (
    <>
      <div class={styles.lines}>
        {lines.slice(0, limit).map((line, index) =>
          'changes' in line ? (
            <div key={index} class={styles.hunk}>
              {tamed(line.content)}
            </div>
          ) : (
            <Line key={index} change={line} />
          ),
        )}
      </div>
      {lines.length > limit && (
        <p class={styles.rest}>
          {counted(lines.length - limit, 'more line')}
          <Button onClick={() => setLimit(limit * 2)}>Show more</Button>
        </p>
      )}
    </>
  );
}

function Line({ change }: { change: Change }) {
  const before = change.type === 'normal' ? change.ln1 : change.type === 'del' && change.ln;
  const after = change.type === 'normal' ? change.ln2 : change.type === 'add' && change.ln;
  return (
    <div class={styles[change.type]}>
      <span>{before}</span>
      <span>{after}</span>
      <span>{change.content.charAt(0)}</span>
      <code>{tamed(change.content.slice(1))}</code>
    </div>
  );
}
