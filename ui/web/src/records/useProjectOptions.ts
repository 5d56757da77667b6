import { useLive } from '../api/queries';
import type { Option } from '../kit/Field';
import { tamed } from '../kit/Text';

/** Every project by name, after `none`. */
export function useProjectOptions(): Option<string>[] {
  const projects = useLive('project.list', {}).data ?? [];
  const named = projects.map(({ name }) => ({ value: name, label: tamed(name) }));
  return [{ value: 'none', label: 'None' }, ...named];
}
