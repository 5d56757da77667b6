import type { Recall, Scope, Severity, State, Type } from '../../api/generated/requests';
import type { Option } from '../../kit/Field';
import { optionsOf } from '../../records/record';

export const TYPES = optionsOf<Type>([
  'memory',
  'rule',
  'preference',
  'convention',
  'constraint',
  'decision',
  'spec',
  'review',
  'observation',
]);

export const SEVERITIES = optionsOf<Severity>(['critical', 'high', 'medium', 'low']);

export const STATES: Option<State>[] = [
  { value: 'open', label: 'Open' },
  { value: 'fixed', label: 'Fixed' },
  { value: 'wontfix', label: 'Will not fix' },
];

export const SCOPES: Option<Scope>[] = [
  { value: 'global', label: 'Everywhere' },
  { value: 'project', label: 'In its project' },
  { value: 'default', label: 'Outside projects' },
];

export const RECALLS: Option<Recall>[] = [
  { value: 'relevant', label: 'When relevant' },
  { value: 'always', label: 'Always' },
];

export function labelOf<Value>(options: Option<Value>[], value: Value | null): string | null {
  return options.find((option) => option.value === value)?.label ?? null;
}
