import { FormView } from '../kit/FormView';
import { Notice } from '../kit/Notice';
import { Sentence } from '../kit/Text';
import type { Prompt } from './prompt';

/** What a question is about. Remarks come first, so that no long text can hide a warning. */
export function Subject({ prompt: { said, form } }: { prompt: Prompt }) {
  return (
    <>
      {said.map(({ type, text }, index) =>
        type === 'warning' ? (
          <Notice key={index} tone="warn" message={text} />
        ) : (
          <p key={index} class={index < said.length - 1 ? 'muted' : undefined}>
            <Sentence>{text}</Sentence>
          </p>
        ),
      )}
      {form && <FormView form={form} />}
    </>
  );
}
