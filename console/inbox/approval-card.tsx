import { useState } from 'preact/hooks';
import { isJsonObject } from '../../contracts/rules/json';
import type { OpenWait } from '../../contracts/wire/wait';
import { post, runPath } from '../api/request';
import { focus } from '../parts/form';
import { Arguments, toJsonText } from '../parts/value';
import { Need, readJson } from './need';

export function ApprovalCard({ wait, isInRun }: { wait: OpenWait; isInRun?: boolean }) {
  const [mode, setMode] = useState<'read' | 'edit' | 'deny'>('read');
  const { run, id, tool, input, clipped } = wait;
  const written = toJsonText(input);
  const settle = async ({ edited, reason }: Record<string, string>) => {
    if (mode === 'deny') {
      await post(runPath(run, 'waits', id, 'deny'), { reason: reason?.trim() || undefined });
      return `Denied ${tool}.`;
    }
    const given = edited === undefined ? input : readJson('The arguments', edited);
    if (!isJsonObject(given)) throw new Error('The arguments must be a JSON object.');
    await post(runPath(run, 'waits', id, 'approve'), toJsonText(given) === written ? {} : { input: given });
    return `Approved ${tool}.`;
  };
  const switchTo = (next: typeof mode, words: string) => (
    <button key={next} type="button" class="button" onClick={() => setMode(next)}>
      {words}
    </button>
  );
  const title = (
    <>
      Allow <code>{tool}</code>?
    </>
  );
  return (
    <Need icon="shield" kind="Approval" title={title} about={wait} isInRun={isInRun} settle={settle}>
      {clipped && (
        <p class="attention">The arguments are too large to list. They can be read once a worker is running.</p>
      )}
      {!clipped && mode !== 'edit' && <Arguments input={input} />}
      {mode === 'edit' && (
        <textarea
          ref={focus}
          name="edited"
          class="code"
          aria-label="Arguments"
          spellcheck={false}
          rows={Math.min(14, written.split('\n').length)}
          defaultValue={written}
        />
      )}
      {mode === 'deny' && (
        <input ref={focus} name="reason" aria-label="Reason" placeholder="A reason, which the model reads" />
      )}
      <div class="buttons">
        {mode === 'deny' ? (
          <button key="refuse" type="submit" class="button danger">
            Deny the call
          </button>
        ) : (
          <button key="approve" type="submit" class="button primary" disabled={clipped}>
            Approve
          </button>
        )}
        {mode === 'read' && !clipped && switchTo('edit', 'Edit arguments')}
        {mode === 'read' ? switchTo('deny', 'Deny') : switchTo('read', 'Back')}
      </div>
    </Need>
  );
}
