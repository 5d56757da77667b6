import { CircleHelp } from 'lucide-preact';
import { Button } from '../kit/Button';
import { type Prompt, useAnswer } from './prompt';
import { Sheet } from './Sheet';
import { Subject } from './Subject';
import { useArmed } from './useArmed';

export function Confirmation({ prompt, question }: { prompt: Prompt; question: string }) {
  const { send, busy } = useAnswer();
  const action = (
    <Button variant="primary" disabled={!useArmed() || busy} onClick={() => send({})}>
      Yes, go on
    </Button>
  );
  return (
    <Sheet icon={CircleHelp} title={question} dismissal="Cancel" action={action}>
      <Subject prompt={prompt} />
    </Sheet>
  );
}
