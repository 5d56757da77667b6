import type { ComponentChildren } from 'preact';
import { LinkButton } from '../kit/Button';
import { Fact, Facts } from '../kit/Facts';
import { Markdown } from '../kit/Markdown';
import { Notice } from '../kit/Notice';
import { Text } from '../kit/Text';
import { hrefOf } from '../routes';
import styles from './Earlier.module.css';
import { type Detail, type Kind, NOUNS } from './record';
import { linkResolver } from './wikiLinks';

interface Props {
  kind: Kind;
  record: Detail;
  /** Its fields by name. Those without a value are left out. */
  facts: Record<string, string | null>;
  children?: ComponentChildren;
}

/** A record as one edit left it. */
export function Earlier({ kind, record, facts, children }: Props) {
  return (
    <>
      <Notice tone="accent" class={styles.notice} message={`The ${NOUNS[kind]} as it was then.`}>
        <LinkButton href={hrefOf(kind, record.id) ?? ''}>Back to the latest</LinkButton>
      </Notice>
      <h2 class={styles.title}>
        <Text>{record.title}</Text>
      </h2>
      <Facts>
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <Fact key={name} name={name}>
                <Text>{value}</Text>
              </Fact>
            ),
        )}
      </Facts>
      {record.body && <Markdown text={record.body} resolve={linkResolver(record)} />}
      {children}
    </>
  );
}
