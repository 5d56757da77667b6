import { FileDiff as FileDiffIcon } from 'lucide-preact';
import type { File } from 'parse-diff';
import { useState } from 'preact/hooks';
import type { Job } from '../../../api/generated/replies';
import { Button } from '../../../kit/Button';
import { Empty } from '../../../kit/Empty';
import { FailureNotice } from '../../../kit/FailureNotice';
import { counted } from '../../../kit/format';
import { Notice } from '../../../kit/Notice';
import { Spinner } from '../../../kit/Spinner';
import { Time } from '../../../kit/Time';
import { Page } from '../../../kit/View';
import styles from './Diff.module.css';
import { Counts, FileDiff, pathOf } from './FileDiff';
import { useDiff } from './useDiff';

const FILES_STEP = 100;
/** In changed lines: of one file, and of all that start open. */
const BIG_FILE = 300;
const MOST_OPEN = 1500;

export function Changes({ job }: { job: Job }) {
  const { data, error, refetch } = useDiff(job);
  const isRunning = job.ended_at === null;

  if (data?.files.length === 0 && data.warnings.length === 0) {
    return (
      <Empty icon={FileDiffIcon} title={isRunning ? 'No changes yet' : 'No changes'}>
        {isRunning
          ? 'A running job’s changes show here with each checkpoint.'
          : 'The job left the repository as it got it.'}
      </Empty>
    );
  }
  return (
    <Page>
      <div class={styles.changes}>
        {error && (
          <FailureNotice error={error}>
            <Button onClick={() => void refetch()}>Try again</Button>
          </FailureNotice>
        )}
        {data?.warnings.map((text) => (
          <Notice key={text} tone="warn" message={text} />
        ))}
        {data && <Files files={data.files} savedAt={isRunning ? job.saved_at : null} />}
        {!data && !error && <Spinner label="Fetching the changes" />}
      </div>
    </Page>
  );
}

function Files({ files, savedAt }: { files: File[]; savedAt: number | null }) {
  const [limit, setLimit] = useState(FILES_STEP);
  const total = (side: 'additions' | 'deletions') => files.reduce((sum, it) => sum + it[side], 0);
  let opened = 0;
  const startsOpen = ({ additions, deletions }: File) =>
    additions + deletions <= BIG_FILE && (opened += additions + deletions) <= MOST_OPEN;
  return (
    <>
      <p class={styles.total}>
        {counted(files.length, 'file')}
        <Counts additions={total('additions')} deletions={total('deletions')} />
        {savedAt !== null && (
          <span class="muted">
            Checkpoint: <Time at={savedAt} />
          </span>
        )}
      </p>
      {files.slice(0, limit).map((file) => (
        <FileDiff key={`${file.new} ${pathOf(file)}`} file={file} startsOpen={startsOpen(file)} />
      ))}
      {files.length > limit && (
        <Button onClick={() => setLimit(limit + FILES_STEP)}>Show more files</Button>
      )}
    </>
  );
}
