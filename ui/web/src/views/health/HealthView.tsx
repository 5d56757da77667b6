import { View } from '../../kit/View';

export function HealthView() {
  return <View title="Health" />;
}
