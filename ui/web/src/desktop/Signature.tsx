import { PenLine } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { Button } from '../kit/Button';
import { Checkbox, Select } from '../kit/Field';
import { Notice } from '../kit/Notice';
import { type Prompt, useAnswer } from './prompt';
import { Secret } from './Secret';
import { Sheet } from './Sheet';
import { Subject } from './Subject';
import { useArmed } from './useArmed';

const SPANS = ['5', '15', '60'].map((value) => ({ value, label: `${value} minutes` }));

export function Signature(props: { prompt: Prompt; question: string; unlocked: boolean }) {
  const [unlocked, setUnlocked] = useState(props.unlocked);
  const [passphrase, setPassphrase] = useState('');
  const [keep, setKeep] = useState(false);
  const [minutes, setMinutes] = useState('5');
  const { send, busy, objection } = useAnswer(() => setUnlocked(false));
  const ready = useArmed() && !busy && (unlocked || passphrase !== '');

  function signWithPassphrase() {
    if (!ready || unlocked) return;
    send({ passphrase, keep_minutes: keep ? Number(minutes) : undefined });
    setPassphrase('');
  }

  /** A key may have been meant for another window, so it only brings the passphrase field back. */
  function signWithoutPassphrase(click: MouseEvent) {
    if (click.isTrusted && click.detail > 0) send({});
    else setUnlocked(false);
  }

  const inputs = !unlocked && (
    <>
      {objection && <Notice tone="bad" {...objection} />}
      <Secret label="Passphrase" value={passphrase} onValue={setPassphrase} focused={!busy} />
    </>
  );
  const aside = unlocked ? (
    <p class="muted">Your key is unlocked. A click signs.</p>
  ) : (
    <>
      <Checkbox value={keep} onValue={setKeep}>
        Keep unlocked
      </Checkbox>
      {keep && <Select aria-label="For" options={SPANS} value={minutes} onValue={setMinutes} />}
    </>
  );
  const action = (
    <Button
      variant="primary"
      type={unlocked ? 'button' : 'submit'}
      disabled={!ready}
      onClick={unlocked ? signWithoutPassphrase : undefined}
    >
      Sign
    </Button>
  );
  return (
    <Sheet
      icon={PenLine}
      title={props.question}
      dismissal="Cancel"
      onSubmit={signWithPassphrase}
      {...{ inputs, aside, action }}
    >
      <Subject prompt={props.prompt} />
    </Sheet>
  );
}
