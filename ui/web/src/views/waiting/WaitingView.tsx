import { View } from '../../kit/View';

export function WaitingView() {
  return <View title="Waiting" />;
}
