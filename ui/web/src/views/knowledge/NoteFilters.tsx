import { Segmented } from '../../kit/Segmented';
import { ChoiceFilter, FilterBar, ProjectFilter, TextFilter } from '../../records/FilterBar';
import { optionsOf } from '../../records/record';
import { type Narrowing, narrowing, query, showsRetired } from './filters';
import { SCOPES, SEVERITIES, STATES, TYPES } from './words';

export function NoteFilters() {
  const { project, type, scope, severity, state, tag } = narrowing.value;
  const narrow = (change: Narrowing) => (narrowing.value = { ...narrowing.value, ...change });
  // A search heeds only the project.
  const isSearching = !!query.value.trim();
  const heeded = isSearching ? [project] : Object.values(narrowing.value);

  const quick = (
    <Segmented
      label="Which notes"
      options={optionsOf(['active', 'all'])}
      value={showsRetired.value ? 'all' : 'active'}
      onValue={(value) => (showsRetired.value = value === 'all')}
    />
  );
  return (
    <FilterBar
      label="Search notes"
      query={query.value}
      onQuery={(text) => (query.value = text)}
      quick={quick}
      active={heeded.filter(Boolean).length}
      onClear={() => (narrowing.value = {})}
    >
      <ProjectFilter value={project} onValue={(project) => narrow({ project })} />
      {!isSearching && (
        <>
          <ChoiceFilter
            label="Type"
            options={TYPES}
            value={type}
            onValue={(type) => narrow({ type })}
          />
          <ChoiceFilter
            label="Scope"
            options={SCOPES}
            value={scope}
            onValue={(scope) => narrow({ scope })}
          />
          <ChoiceFilter
            label="Severity"
            options={SEVERITIES}
            value={severity}
            onValue={(severity) => narrow({ severity })}
          />
          <ChoiceFilter
            label="State"
            options={STATES}
            value={state}
            onValue={(state) => narrow({ state })}
          />
          <TextFilter label="Tag" value={tag} onValue={(tag) => narrow({ tag })} />
        </>
      )}
    </FilterBar>
  );
}
