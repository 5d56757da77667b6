import { ChevronRight } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Job } from '../../../api/generated/replies';
import { Badge } from '../../../kit/Badge';
import { Following } from '../../../kit/Following';
import { Markdown } from '../../../kit/Markdown';
import { Text } from '../../../kit/Text';
import { AnsiText } from './AnsiText';
import { Conversation, type Entry, type ToolUse } from './Conversation';
import styles from './Logs.module.css';
import { Dropped, StreamEnd } from './StreamNotes';
import { useLogs } from './useLogs';

export function Transcript({ job }: { job: Job }) {
  const [conversation, stream] = useLogs(job, true, Conversation);
  const { entries, dropped } = conversation;
  return (
    <Following label="Transcript" class={styles.log}>
      {dropped > 0 && <Dropped job={job} events />}
      {entries.map((entry, index) => (
        <Said key={dropped + index} entry={entry} />
      ))}
      <StreamEnd job={job} stream={stream} isEmpty={entries.length === 0} />
    </Following>
  );
}

function Said({ entry }: { entry: Entry }) {
  switch (entry.type) {
    case 'prompt':
      return (
        <div class={styles.prompt}>
          <h3>Prompt</h3>
          <Text>{entry.text}</Text>
        </div>
      );
    case 'message':
      return <Markdown text={entry.text} />;
    case 'notice':
      return <Text class={styles.notice}>{entry.text}</Text>;
    case 'tool':
      return <ToolCall {...entry} />;
  }
}

function ToolCall({ tool, gist, input, result }: ToolUse) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={styles.tool} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight aria-hidden />
        <Text class={styles.name}>{tool}</Text>
        <code class="muted truncate">
          <Text>{gist}</Text>
        </code>
        {result?.failed && <Badge tone="bad">Failed</Badge>}
      </summary>
      {isOpen && <AnsiText text={input} />}
      {isOpen && result?.text && <AnsiText text={result.text} />}
    </details>
  );
}
