const MOST_KEPT = 6;

export interface Sink {
  append(text: string): void;
}

/** What has been read of one log. */
interface Reading<Kept extends Sink> {
  sink: Kept;
  /** The byte to go on from. */
  end: number;
}

/** The latest last. They outlast their tabs, so that coming back fetches only what is new. */
const readings = new Map<string, Reading<Sink>>();

export function readingOf<Kept extends Sink>(log: string, Kind: new () => Kept): Reading<Kept> {
  const reading = readings.get(log) ?? { sink: new Kind(), end: 0 };
  readings.delete(log);
  readings.set(log, reading);
  for (const old of [...readings.keys()].slice(0, -MOST_KEPT)) readings.delete(old);
  return reading as Reading<Kept>;
}
