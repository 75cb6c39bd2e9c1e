import { post, runPath } from '../api/request';
import type { Inbox } from '../api/types';
import { Arguments } from '../parts/value';
import { Need, readJson } from './need';

/** A run-once call that may or may not have taken effect. */
export function UnknownCard({ outcome, isInRun }: { outcome: Inbox['unknown'][number]; isInRun?: boolean }) {
  const { id, root, tool, input } = outcome;
  const settle = async ({ finding, result = '' }: Record<string, string>) => {
    const applied = finding === 'applied';
    const given = applied && result.trim() ? readJson('The result', result) : undefined;
    await post(runPath(root, 'unknown-outcomes', id), { applied, result: given });
    return `Settled ${tool} as ${applied ? '' : 'not '}applied.`;
  };
  const title = (
    <>
      Did <code>{tool}</code> take effect?
    </>
  );
  return (
    <Need icon="warning" kind="Unknown outcome" title={title} about={{ run: root }} isInRun={isInRun} settle={settle}>
      <p class="muted">
        Look for the idempotency key <code>{id}</code> in the system that it calls. Until then it is not repeated.
      </p>
      {input && <Arguments input={input} />}
      {/* Not an input, in which Enter would choose the first finding. */}
      <textarea
        name="result"
        class="code"
        rows={1}
        aria-label="Result"
        placeholder="Its result as JSON, if it did (optional)"
      />
      <div class="buttons">
        <button type="submit" class="button" name="finding" value="applied">
          It took effect
        </button>
        <button type="submit" class="button" name="finding" value="none">
          It did not
        </button>
      </div>
    </Need>
  );
}
