import { View } from '../../kit/View';

export function ActivityView() {
  return <View title="Activity" />;
}
