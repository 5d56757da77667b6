import type { Update } from '../api/generated/replies';
import { pulse } from '../api/session';
import { Command } from '../kit/Command';
import { Notice } from '../kit/Notice';
import { Spinner } from '../kit/Spinner';
import { Sentence } from '../kit/Text';

/** What an errand has said so far. */
export function Updates({ updates }: { updates: Update[] }) {
  return (
    <>
      {updates.map((update, index) => (
        <Said key={index} update={update} isLatest={index === updates.length - 1} />
      ))}
    </>
  );
}

/** The ticket of an invitation, if this update has one. */
export function ticketIn(update: Update): string | undefined {
  return update.type === 'value' ? (update.value as { ticket?: string } | null)?.ticket : undefined;
}

function Said({ update, isLatest }: { update: Update; isLatest: boolean }) {
  switch (update.type) {
    case 'progress':
      return isLatest ? <Spinner label={update.text} /> : null;
    case 'note':
    case 'question':
      return (
        <p>
          <Sentence>{update.text}</Sentence>
        </p>
      );
    case 'warning':
      return <Notice tone="warn" message={update.text} />;
    case 'failed':
      return <Notice tone="bad" message={update.message} hint={update.hint} />;
    case 'command':
      return (
        <>
          <p>This takes your passphrase, which a browser never sees. Run it in a terminal:</p>
          <Command text={update.text} elsewhere={pulse.value?.approves === false} />
          {pulse.value?.approves === false && (
            <Notice
              tone="warn"
              message="This machine holds no approver key. Run it on one that does."
            />
          )}
          <Spinner label="This page goes on by itself once that is done" />
        </>
      );
    case 'value': {
      const ticket = ticketIn(update);
      return ticket ? (
        <>
          <p>Within ten minutes, run this on the new machine, with a name of your choice:</p>
          <Command elsewhere text={`agents node enable --name NAME --join ${ticket}`} />
        </>
      ) : null;
    }
    case 'done':
      return null;
  }
}
