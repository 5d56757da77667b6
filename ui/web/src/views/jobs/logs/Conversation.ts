import type { Happening } from '../../../api/generated/replies';

const MOST_ENTRIES = 500;
const MOST_CHARACTERS = 20_000;

export interface ToolUse {
  type: 'tool';
  id: string;
  tool: string;
  /** Its most telling argument. */
  gist: string;
  input: string;
  result?: { text: string; failed: boolean };
}

export type Entry = ToolUse | { type: 'prompt' | 'message' | 'notice'; text: string };

/** The end of a transcript, from its lines of JSON, with each tool's result beside its call. */
export class Conversation {
  readonly entries: Entry[] = [];
  /** How many entries came before those that are kept. */
  dropped = 0;
  private unfinished = '';

  append(text: string): void {
    const lines = text.split('\n');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      try {
        this.record(JSON.parse(line) as Happening);
      } catch {
        this.add({ type: 'notice', text: clipped(line) });
      }
    }
  }

  private record(happening: Happening) {
    switch (happening.type) {
      case 'prompt':
      case 'message':
      case 'notice':
        return this.add({ type: happening.type, text: clipped(happening.text) });
      case 'tool_call': {
        const { id, tool, input } = happening;
        const whole = clipped(JSON.stringify(input, null, 2));
        return this.add({
          type: 'tool',
          id,
          tool: clipped(tool),
          gist: gistOf(input),
          input: whole,
        });
      }
      case 'tool_result': {
        const result = { text: clipped(happening.text), failed: happening.failed };
        for (const entry of this.entries) {
          if (entry.type === 'tool' && entry.id === happening.id) entry.result ??= result;
        }
      }
    }
  }

  private add(entry: Entry) {
    if (this.entries.push(entry) <= MOST_ENTRIES) return;
    this.entries.shift();
    this.dropped += 1;
  }
}

function gistOf(input: unknown) {
  const fields = (typeof input === 'object' ? { ...input } : { input }) as Record<string, unknown>;
  const { command, file_path, path, pattern, url, query } = fields;
  const candidates = [command, file_path, path, pattern, url, query, ...Object.values(fields)];
  return candidates.find((value) => typeof value === 'string')?.slice(0, 200) ?? '';
}

/** A slice alone would keep the whole of its string alive. */
function clipped(text: string) {
  if (text.length <= MOST_CHARACTERS) return text;
  return structuredClone(`${text.slice(0, MOST_CHARACTERS)}\n… (cut off here)`);
}
