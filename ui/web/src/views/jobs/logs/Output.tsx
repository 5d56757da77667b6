import type { Job } from '../../../api/generated/replies';
import { Following } from '../../../kit/Following';
import { AnsiText } from './AnsiText';
import styles from './Logs.module.css';
import { Scrollback } from './Scrollback';
import { Dropped, StreamEnd } from './StreamNotes';
import { useLogs } from './useLogs';

export function Output({ job }: { job: Job }) {
  const [scrollback, stream] = useLogs(job, false, Scrollback);
  const { blocks, dropped } = scrollback;
  return (
    <Following label="Output" class={styles.log}>
      {dropped > 0 && <Dropped job={job} />}
      {blocks.length > 0 && (
        <div>
          {blocks.map((text, index) => (
            <AnsiText key={dropped + index} text={text} />
          ))}
        </div>
      )}
      <StreamEnd job={job} stream={stream} isEmpty={blocks.length === 0} />
    </Following>
  );
}
