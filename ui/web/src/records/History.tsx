import { ChevronDown, ChevronRight } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { useLive } from '../api/queries';
import { Button, IconButton } from '../kit/Button';
import { FailureNotice } from '../kit/FailureNotice';
import { capitalized, formatCount } from '../kit/format';
import { tamed, Text } from '../kit/Text';
import { Time } from '../kit/Time';
import { Section } from '../kit/View';
import { hrefOf } from '../routes';
import styles from './History.module.css';
import { Item, Items } from './Items';
import type { Kind } from './record';

const BATCH = 30;

/** A record's edits, the latest first. They are read only when asked for, since there may be many. */
export function History({ kind, id, viewing }: { kind: Kind; id: string; viewing?: string }) {
  const [isOpen, setOpen] = useState(!!viewing);
  const [most, setMost] = useState(BATCH);
  const { data = [], error } = useLive('record.history', { kind, id }, { enabled: isOpen });
  const toggle = (
    <IconButton
      icon={isOpen ? ChevronDown : ChevronRight}
      label="Show the history"
      aria-expanded={isOpen}
      onClick={() => setOpen(!isOpen)}
    />
  );
  const versions = isOpen ? data.slice(-most).reverse() : [];
  return (
    <Section title="History" actions={toggle}>
      <FailureNotice error={error} />
      <Items>
        {versions.map(({ revision, summary, machine, at }) => (
          <Item
            key={revision}
            aside={
              <>
                <Text>{machine}</Text> · <Time at={at} />
              </>
            }
          >
            <a
              href={`${hrefOf(kind, id)}/${revision}`}
              title={tamed(summary)}
              aria-current={revision === viewing}
              class={`truncate ${styles.version}`}
            >
              <Text>{capitalized(summary)}</Text>
            </a>
          </Item>
        ))}
      </Items>
      {isOpen && data.length > most && (
        <Button variant="ghost" onClick={() => setMost(most + BATCH)}>
          Show more of the {formatCount(data.length - most)} before these
        </Button>
      )}
    </Section>
  );
}
