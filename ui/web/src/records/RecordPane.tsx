import type { ComponentChildren } from 'preact';
import { type Reply, Unreachable } from '../api/client';
import { useLive } from '../api/queries';
import { Unread } from '../kit/Empty';
import { capitalized, shortId } from '../kit/format';
import { Text } from '../kit/Text';
import { Unsynced } from '../kit/Unsynced';
import { Page, Pane } from '../kit/View';
import { DraftOwner } from './drafts';
import { History } from './History';
import { type Kind, NOUNS } from './record';

type Shown<Of extends Kind> = Reply<`${Of}.show`>;

interface Props<Of extends Kind> {
  kind: Of;
  id: string;
  /** An earlier state to show, in place of the latest. */
  revision?: string;
  onClose: () => void;
  actions: (record: Shown<Of>) => ComponentChildren;
  latest: (record: Shown<Of>) => ComponentChildren;
  earlier: (record: Shown<Of>) => ComponentChildren;
}

/** The frame of an open task or note: it reads the record, and ends with its history. */
export function RecordPane<Of extends Kind>(props: Props<Of>) {
  const { kind, id, revision } = props;
  const op: `${Kind}.show` = `${kind}.show`;
  const { data, error } = useLive(op, { id, revision: revision ?? null });
  // What was read outlasts a daemon that is down, and not an erasure.
  const record = error && !(error instanceof Unreachable) ? undefined : data;
  const label = capitalized(NOUNS[kind]);
  return (
    <Pane
      label={label}
      heading={
        <>
          {record && 'finding' in record && record.finding ? (
            <Text>{`Finding ${record.finding}`}</Text>
          ) : (
            label
          )}
          {record && <code class="muted wide-only">{shortId(record.id)}</code>}
          {record && <Unsynced id={record.id} />}
        </>
      }
      actions={record && !revision && props.actions(record as Shown<Of>)}
      onClose={props.onClose}
    >
      {record ? (
        <DraftOwner.Provider key={record.id} value={record.id}>
          <Page>
            {(revision ? props.earlier : props.latest)(record as Shown<Of>)}
            <History kind={kind} id={record.id} viewing={revision} />
          </Page>
        </DraftOwner.Provider>
      ) : (
        <Unread error={error} />
      )}
    </Pane>
  );
}
