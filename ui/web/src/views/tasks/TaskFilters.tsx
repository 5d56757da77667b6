import { Segmented } from '../../kit/Segmented';
import { ChoiceFilter, FilterBar, ProjectFilter, TextFilter } from '../../records/FilterBar';
import { optionsOf } from '../../records/record';
import { layout, type Narrowing, narrowing, query, scope } from './filters';
import { PRIORITIES, STATUSES } from './words';

export function TaskFilters() {
  const { status, priority, project, label, owner } = narrowing.value;
  const narrow = (change: Narrowing) => (narrowing.value = { ...narrowing.value, ...change });
  // A search heeds only the project, and a board has a column for each status.
  const isSearching = !!query.value.trim();
  const isBoard = layout.value === 'board';
  const heeded = isSearching ? [project] : [!isBoard && status, priority, project, label, owner];

  const quick = (
    <Segmented
      label="Which tasks"
      options={optionsOf(
        isBoard ? (['all', 'ready'] as const) : (['open', 'ready', 'all'] as const),
      )}
      value={isBoard && scope.value === 'open' ? 'all' : scope.value}
      onValue={(value) => (scope.value = value)}
    />
  );
  return (
    <FilterBar
      label="Search tasks"
      query={query.value}
      onQuery={(text) => (query.value = text)}
      quick={!isSearching && quick}
      active={heeded.filter(Boolean).length}
      onClear={() => (narrowing.value = {})}
    >
      <ProjectFilter value={project} onValue={(project) => narrow({ project })} />
      {!isSearching && !isBoard && (
        <ChoiceFilter
          label="Status"
          options={optionsOf(STATUSES)}
          value={status}
          onValue={(status) => narrow({ status })}
        />
      )}
      {!isSearching && (
        <>
          <ChoiceFilter
            label="Priority"
            options={optionsOf(PRIORITIES)}
            value={priority}
            onValue={(priority) => narrow({ priority })}
          />
          <TextFilter label="Label" value={label} onValue={(label) => narrow({ label })} />
          <TextFilter label="Owner" value={owner} onValue={(owner) => narrow({ owner })} />
        </>
      )}
    </FilterBar>
  );
}
