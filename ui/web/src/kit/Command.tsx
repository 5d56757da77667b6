import { Check, Copy } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { here } from '../api/prefix';
import { IconButton } from './Button';
import styles from './Command.module.css';
import { tamed } from './Text';
import { toastFailure } from './toast';

const COPIED_MS = 1500;

interface Props {
  /** It starts with `agents`. */
  text: string;
  /** It is for another machine, where this node's home means nothing. */
  elsewhere?: boolean;
}

/** A command to type. What is copied is what is shown. */
export function Command(props: Props) {
  return (
    <div class={styles.command}>
      <code>{typed(props)}</code>
      <CopyCommand {...props} label="Copy the command" />
    </div>
  );
}

function typed({ text, elsewhere }: Props) {
  return tamed(elsewhere ? text : here(text));
}

export function CopyCommand({ label, ...command }: Props & { label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(typed(command));
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : label}
      onClick={() => void copy().catch(toastFailure)}
    />
  );
}
