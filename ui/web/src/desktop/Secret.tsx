import { useEffect, useId } from 'preact/hooks';
import { Field, Input } from '../kit/Field';

interface Props {
  label: string;
  value: string;
  onValue: (value: string) => void;
  /** It takes the keyboard whenever this turns true. */
  focused?: boolean;
}

export function Secret({ label, focused, ...input }: Props) {
  const id = useId();
  useEffect(() => {
    if (focused) document.getElementById(id)?.focus();
  }, [id, focused]);
  return (
    <Field label={label}>
      <Input id={id} type="password" {...input} />
    </Field>
  );
}
