// A signing window. It shows one prompt for as long as it lives.

import { render } from 'preact';
import { Confirmation } from './Confirmation';
import { NewPassphrase } from './NewPassphrase';
import { type Prompt, readPrompt } from './prompt';
import { RecoveryCode } from './RecoveryCode';
import { Signature } from './Signature';

void readPrompt().then((prompt) => render(<Asking prompt={prompt} />, document.body));

function Asking({ prompt }: { prompt: Prompt }) {
  const { ask } = prompt;
  switch (ask.kind) {
    case 'signature':
      return <Signature prompt={prompt} {...ask} />;
    case 'confirmation':
      return <Confirmation prompt={prompt} {...ask} />;
    case 'new_passphrase':
      return <NewPassphrase />;
    case 'acknowledgement':
      return <RecoveryCode code={ask.recovery_code} />;
  }
}
