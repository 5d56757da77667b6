import { useAction } from '../api/useAction';
import { Button } from '../kit/Button';
import { Notice } from '../kit/Notice';
import { Text } from '../kit/Text';
import styles from './Conflicts.module.css';
import { Item, Items } from './Items';
import type { Detail, Kind } from './record';

/** What machines that were apart set differently, with each value to keep. */
export function Conflicts({ kind, record }: { kind: Kind; record: Detail }) {
  const settle = useAction('record.settle');
  return (
    <>
      {record.conflicts.map(({ field, values }, index) => (
        <section key={index} aria-label="Conflict" class={styles.conflict}>
          <Notice
            tone="warn"
            message={`Machines that were apart changed the ${field} in different ways.`}
          />
          <Items>
            {values.map((value) => (
              <Item key={value}>
                <span class={styles.value}>
                  {value === null ? <em>No value</em> : <Text>{value}</Text>}
                </span>
                <Button
                  disabled={settle.isPending}
                  onClick={() => settle.mutate({ kind, id: record.id, field, value })}
                >
                  Keep this
                </Button>
              </Item>
            ))}
          </Items>
        </section>
      ))}
    </>
  );
}
