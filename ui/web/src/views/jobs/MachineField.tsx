import { useLive } from '../../api/queries';
import { Field, Select } from '../../kit/Field';
import { tamed } from '../../kit/Text';

export const AUTO = 'auto';

interface Props {
  value: string;
  onValue: (machine: string) => void;
  /** A machine not to offer. */
  except?: string;
  /** What the empty value means, if it may be chosen. */
  unset?: string;
}

export function MachineField({ value, onValue, except, unset }: Props) {
  const machines = useLive('node.list', {}).data ?? [];
  const options = [
    ...(unset ? [{ value: '', label: unset }] : []),
    { value: AUTO, label: 'The best placed' },
    ...machines
      .filter(({ name, revoked }) => !revoked && name !== except)
      .map(({ name, online, this: isHere }) => ({
        value: name,
        label: tamed(name) + (isHere ? ' (this one)' : online ? '' : ' (offline)'),
      })),
  ];
  return (
    <Field label="Machine">
      <Select options={options} value={value} onValue={onValue} />
    </Field>
  );
}
