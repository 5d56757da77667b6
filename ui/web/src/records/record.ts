import type { KnowledgeDetail, Related, TaskDetail } from '../api/generated/replies';
import type { Option } from '../kit/Field';
import { capitalized } from '../kit/format';

export type Kind = 'task' | 'knowledge';
export type Detail = TaskDetail | KnowledgeDetail;

export const NOUNS: Record<Kind, string> = { task: 'task', knowledge: 'note' };

export function relatedAs(record: Detail, relation: string): Related[] {
  return record.related.filter((other) => other.relation === relation);
}

/** Options that are called what they are. */
export function optionsOf<Value extends string>(values: readonly Value[]): Option<Value>[] {
  return values.map((value) => ({ value, label: capitalized(value) }));
}

/** The daemon's word for clearing a field. */
export function orNone(text: string): string {
  return text || 'none';
}

/** The items of "a, b". */
export function commaSeparated(text: string): string[] {
  return text.split(',').flatMap((item) => item.trim() || []);
}
