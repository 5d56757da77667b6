import { Check, Copy } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { IconButton } from './Button';
import styles from './Command.module.css';
import { tamed } from './Text';
import { toastFailure } from './toast';

const COPIED_MS = 1500;

/** A command to type. What is copied is what is shown. */
export function Command({ text }: { text: string }) {
  return (
    <div class={styles.command}>
      <code>{tamed(text)}</code>
      <CopyButton text={tamed(text)} label="Copy the command" />
    </div>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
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
