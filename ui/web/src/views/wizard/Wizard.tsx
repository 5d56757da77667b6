export function Wizard({ name }: { name: string }) {
  return <main>{name}</main>;
}
