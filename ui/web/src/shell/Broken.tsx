import { CircleAlert } from 'lucide-preact';
import { Empty } from '../kit/Empty';
import { Text } from '../kit/Text';
import { ReloadButton } from './ReloadButton';

/** Stands in for a view that could not be fetched or drawn. */
export function Broken({ error }: { error: Error }) {
  return (
    <Empty icon={CircleAlert} title="This view could not be shown" action={<ReloadButton />}>
      <Text>{error.message}</Text>
    </Empty>
  );
}
