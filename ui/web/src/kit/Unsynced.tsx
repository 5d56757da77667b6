import { CloudUpload } from 'lucide-preact';
import { pulse, unsyncedIds } from '../api/session';
import { StatusIcon } from './Badge';

/** Marks a task, note, message or job while its latest change is on this machine only. */
export function Unsynced({ id }: { id: string }) {
  return unsyncedIds.value.has(id) ? <UnsyncedMark /> : null;
}

/** A machine that is alone has nobody to sync with, and would have this on everything. */
export function UnsyncedMark() {
  if (pulse.value?.state === 'alone') return null;
  return <StatusIcon icon={CloudUpload} tone="warn" label="Unsynced" />;
}
