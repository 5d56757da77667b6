import { File, Link, Paperclip } from 'lucide-preact';
import type { Attachment, Task } from '../../../api/generated/replies';
import { CopyCommand } from '../../../kit/Command';
import { shortId } from '../../../kit/format';
import { tamed, Text } from '../../../kit/Text';
import { Section } from '../../../kit/View';
import { AddLine } from '../../../records/AddLine';
import { Item, Items } from '../../../records/Items';
import { editTask } from '../editTask';

const WEB_ADDRESS = /^https?:\/\//i;

export function Attachments({ task: { id, attachments } }: { task: Task }) {
  return (
    <Section title="Attachments">
      <div>
        <Items>
          {attachments.map((attachment) => {
            const name = attachment.file ?? attachment.target;
            return (
              <Item
                key={name}
                name={attachment.target}
                onRemove={() => editTask(id, { detach: [name] })}
              >
                <Target taskId={id} {...attachment} />
                {attachment.caption && <Text class="truncate muted">{attachment.caption}</Text>}
              </Item>
            );
          })}
        </Items>
        <AddLine
          label="Attach a link or a path"
          onAdd={(target) => editTask(id, { attach: [target] })}
        />
      </div>
    </Section>
  );
}

function Target({ taskId, target, file }: Attachment & { taskId: string }) {
  if (file) {
    const command = `agents task fetch ${shortId(taskId)} ${file}`;
    return (
      <>
        <Paperclip aria-hidden class="muted" />
        <Text class="truncate">{target}</Text>
        <CopyCommand text={command} label="Copy the command that fetches it" />
      </>
    );
  }
  if (!WEB_ADDRESS.test(target)) {
    return (
      <>
        <File aria-hidden class="muted" />
        <Text class="truncate">{target}</Text>
      </>
    );
  }
  return (
    <>
      <Link aria-hidden class="muted" />
      <a href={target} title={tamed(target)} target="_blank" rel="noreferrer" class="truncate">
        <Text>{target}</Text>
      </a>
    </>
  );
}
