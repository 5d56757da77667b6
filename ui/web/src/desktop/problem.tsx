// The window for a failure that no page is there to show.

import { CircleAlert } from 'lucide-preact';
import { render } from 'preact';
import { Sentence } from '../kit/Text';
import type { Failure } from './prompt';
import { Sheet } from './Sheet';

/** The app sets it before the page loads. */
declare const failure: Failure;

render(
  <Sheet icon={CircleAlert} title="That did not work" dismissal="Close">
    <p>
      <Sentence>{`${failure.message}.`}</Sentence>
    </p>
    {failure.hint && (
      <p class="muted">
        <Sentence>{`${failure.hint}.`}</Sentence>
      </p>
    )}
  </Sheet>,
  document.body,
);
