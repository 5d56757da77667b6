import styles from './tone.module.css';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

/** A class that sets `--tone` and `--tint`. */
export function toned(tone: Tone) {
  return styles[tone];
}
