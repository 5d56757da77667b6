import { LifeBuoy } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { Button } from '../kit/Button';
import { Checkbox } from '../kit/Field';
import { Notice } from '../kit/Notice';
import { useAnswer } from './prompt';
import styles from './RecoveryCode.module.css';
import { Sheet } from './Sheet';

export function RecoveryCode({ code }: { code: string }) {
  const [saved, setSaved] = useState(false);
  const { send, busy } = useAnswer();
  const aside = (
    <Checkbox value={saved} onValue={setSaved}>
      I have written it down
    </Checkbox>
  );
  const action = (
    <Button variant="primary" disabled={!saved || busy} onClick={() => send({})}>
      Done
    </Button>
  );
  return (
    <Sheet icon={LifeBuoy} title="Your recovery code" aside={aside} action={action}>
      <p class="muted">Write it down and keep it away from your machines. It is shown only now.</p>
      <p class={styles.code}>
        <code>{code}</code>
      </p>
      <Notice
        tone="warn"
        message="With it, anyone can read all your data and take over your machines."
        hint="Without it, a forgotten passphrase is final."
      />
    </Sheet>
  );
}
