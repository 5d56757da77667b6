import { View } from '../../kit/View';

export function JobsView() {
  return <View title="Jobs" />;
}
