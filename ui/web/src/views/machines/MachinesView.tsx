import { View } from '../../kit/View';

export function MachinesView() {
  return <View title="Machines" />;
}
