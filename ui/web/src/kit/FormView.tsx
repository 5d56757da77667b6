// The desktop app's signing window shows this too, so it must not import the client or the router.

import { TriangleAlert } from 'lucide-preact';
import type { Form } from '../api/generated/replies';
import { Fact, Facts } from './Facts';
import { capitalized } from './format';
import styles from './FormView.module.css';
import { Text } from './Text';

/** What a signature covers. What is grave stays on top, and the texts scroll in a box of their own. */
export function FormView({ form }: { form: Form }) {
  const grave = form.fields.filter((field) => field.grave);
  return (
    <div class={styles.form}>
      {grave.length > 0 && (
        <div class={styles.pinned}>
          <Fields fields={grave} />
        </div>
      )}
      {form.texts.length > 0 && (
        <div class={styles.texts} tabIndex={0}>
          {form.texts.map(({ name, value }, index) => (
            <figure key={index} class={styles.text}>
              <figcaption>
                <Text>{name}</Text>
                <span>{extent(value)}</span>
              </figcaption>
              <pre>
                <Text>{value}</Text>
              </pre>
            </figure>
          ))}
        </div>
      )}
      <Fields fields={form.fields.filter((field) => !field.grave)} />
    </div>
  );
}

function Fields({ fields }: { fields: Form['fields'] }) {
  return (
    <Facts>
      {fields.map(({ name, value, grave }, index) => (
        <Fact key={index} name={capitalized(name)}>
          {grave ? (
            <strong class={styles.grave}>
              <TriangleAlert role="img" aria-label="Gives up a protection" />
              <Text>{value}</Text>
            </strong>
          ) : (
            <Text>{value}</Text>
          )}
        </Fact>
      ))}
    </Facts>
  );
}

/** Blank lines could otherwise hide that a text goes on below. */
function extent(text: string) {
  const lines = text.split('\n').length;
  return lines > 1 ? `${lines} lines` : '';
}
