import { ListFilter, Search } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button } from '../kit/Button';
import { Input, type Option, Select } from '../kit/Field';
import { useShortcuts } from '../kit/shortcuts';
import { Toolbar } from '../kit/View';
import { WideWords } from '../kit/WideWords';
import styles from './FilterBar.module.css';
import { useProjectOptions } from './useProjectOptions';

interface Props {
  /** Such as "Search tasks". */
  label: string;
  query: string;
  onQuery: (query: string) => void;
  /** What is always in sight beside the search. */
  quick?: ComponentChildren;
  /** How many of the filters are set. */
  active: number;
  onClear: () => void;
  /** The filters, which are folded away until they are wanted. */
  children: ComponentChildren;
}

export function FilterBar({ label, query, onQuery, quick, active, onClear, children }: Props) {
  const [isOpen, setOpen] = useState(active > 0);
  const search = useRef<HTMLDivElement>(null);
  useShortcuts([
    { keys: '/', does: label, run: () => search.current?.querySelector('input')?.focus() },
    { keys: 'f', does: 'Show or hide the filters', run: () => setOpen(!isOpen) },
  ]);

  return (
    <>
      <Toolbar>
        <div ref={search} class={styles.search}>
          <Search aria-hidden />
          <Input
            type="search"
            aria-label={label}
            placeholder={label}
            value={query}
            onValue={onQuery}
            onKeyDown={(event) => {
              // Out of the field, `j` and `k` move through what was found.
              const isDone = event.key === 'Enter' || (event.key === 'Escape' && !query);
              if (isDone && !event.isComposing) event.currentTarget.blur();
            }}
          />
        </div>
        {quick}
        <Button
          variant={active ? 'plain' : 'ghost'}
          icon={ListFilter}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <WideWords>Filter</WideWords>
          {active > 0 && <span class={styles.active}>{active}</span>}
        </Button>
      </Toolbar>
      {isOpen && (
        <Toolbar>
          {children}
          {active > 0 && (
            <Button variant="ghost" onClick={onClear}>
              Clear
            </Button>
          )}
        </Toolbar>
      )}
    </>
  );
}

interface FilterProps<Value> {
  label: string;
  value: Value | undefined;
  onValue: (value: Value | undefined) => void;
}

export function ChoiceFilter<Value extends string>(
  props: FilterProps<Value> & { options: readonly Option<Value>[] },
) {
  return (
    <Select<Value | ''>
      aria-label={props.label}
      class={styles.filter}
      options={[{ value: '', label: `Any ${props.label.toLowerCase()}` }, ...props.options]}
      value={props.value ?? ''}
      onValue={(value) => props.onValue(value || undefined)}
    />
  );
}

export function TextFilter({ label, value, onValue }: FilterProps<string>) {
  return (
    <Input
      aria-label={label}
      placeholder={`Any ${label.toLowerCase()}`}
      class={styles.filter}
      value={value ?? ''}
      onValue={(text) => onValue(text || undefined)}
    />
  );
}

export function ProjectFilter(props: Omit<FilterProps<string>, 'label'>) {
  const options = useProjectOptions();
  return <ChoiceFilter label="Project" options={options} {...props} />;
}
