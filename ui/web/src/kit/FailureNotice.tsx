import type { ComponentChildren } from 'preact';
import { Failed } from '../api/client';
import { Notice } from './Notice';

interface Props {
  error?: Error | null;
  /** Buttons. */
  children?: ComponentChildren;
  class?: string;
}

/** An error, if there is one, where it happened and with its next step. */
export function FailureNotice({ error, ...rest }: Props) {
  if (!error) return null;
  const hint = error instanceof Failed ? error.hint : null;
  return <Notice tone="bad" message={error.message} hint={hint} {...rest} />;
}
