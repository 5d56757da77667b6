// The other side of ui/desktop/src/signing/prompt.rs.

import { invoke } from '@tauri-apps/api/core';
import { useState } from 'preact/hooks';
import type { Form, Update } from '../api/generated/replies';

export interface Prompt {
  form: Form | null;
  said: Extract<Update, { type: 'note' | 'warning' }>[];
  ask:
    | { kind: 'confirmation'; question: string }
    | { kind: 'signature'; question: string; unlocked: boolean }
    | { kind: 'new_passphrase' }
    | { kind: 'acknowledgement'; recovery_code: string };
}

interface Answer {
  passphrase?: string;
  repeated?: string;
  keep_minutes?: number;
}

export interface Failure {
  message: string;
  hint: string | null;
}

export function readPrompt(): Promise<Prompt> {
  return invoke('read_prompt');
}

/** The app closes the window if it takes the answer, so all that can come back is an objection. */
export function useAnswer(onObjection?: () => void) {
  const [busy, setBusy] = useState(false);
  const [objection, setObjection] = useState<Failure>();
  function send(answer: Answer) {
    setBusy(true);
    setObjection(undefined);
    invoke('answer_prompt', { answer }).catch((failure: Failure) => {
      setBusy(false);
      setObjection(failure);
      onObjection?.();
    });
  }
  return { send, busy, objection };
}
