import { LoaderCircle } from 'lucide-preact';
import styles from './Spinner.module.css';
import { Sentence } from './Text';

export function Spinner({ label }: { label: string }) {
  return (
    <p role="status" class={styles.spinner}>
      <LoaderCircle aria-hidden />
      <Sentence>{label}</Sentence>
    </p>
  );
}
