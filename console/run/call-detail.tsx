import { isJsonObject } from '../../contracts/rules/json';
import type { FieldError } from '../../contracts/wire/outcome';
import { count } from '../../util/count';
import { parseJson } from '../format';
import { Value } from '../parts/value';
import type { Call } from './story';
import { isClipped, outcomeValue, useFromTranscript } from './transcript';

type Props = { run: string; call: Call };

function Part({ title, value, problem }: { title: string; value: unknown; problem?: string }) {
  return (
    <section class="call-part">
      <h3>{title}</h3>
      <Value value={value} />
      {problem && <p class="muted">{problem}</p>}
    </section>
  );
}

export function CallArguments({ run, call }: Props) {
  const { found, problem } = useFromTranscript(run, isClipped(call.input), (messages) => {
    const blocks = messages.flatMap((message) => (message.role === 'assistant' ? message.content : []));
    const made = blocks.filter((block) => block.type === 'call').find(({ id }) => id === call.id);
    return made?.malformed?.raw ?? made?.input;
  });
  const input = found ?? parseJson(call.input) ?? call.input;
  const [only, ...others] = isJsonObject(input) ? Object.entries(input) : [];
  // A program is unreadable as one JSON string.
  if (only && !others.length && typeof only[1] === 'string' && only[1].includes('\n'))
    return <Part title={`Arguments · ${only[0]}`} value={only[1]} />;
  return <Part title="Arguments" value={input} problem={problem} />;
}

/** How a call ended, after any correction of its arguments. */
export function CallResult({ run, call }: Props) {
  const { end, invalidFields } = call;
  const { found, problem } = useFromTranscript(run, isClipped(end?.text) && end, (messages) => {
    const outcome = messages.filter((message) => message.role === 'tool').find((each) => each.call === call.id);
    return outcome && outcomeValue(outcome);
  });
  if (!end) return null;
  const value = found ?? parseJson(end.text) ?? end.text;
  const { repaired_arguments: repaired, edited_arguments: edited, ...rest } = isJsonObject(value) ? value : {};
  const isChanged = Boolean(repaired || edited);
  const faults = end.error && Array.isArray(rest.field_errors) ? (rest.field_errors as unknown as FieldError[]) : [];
  const attempts = end.attempts === 0 ? 'the tool did not run' : end.attempts && count(end.attempts, 'attempt');
  const title = [end.error ? 'Error' : 'Result', attempts].filter(Boolean).join(' · ');
  return (
    <>
      {faults.map(({ field, issue }) => (
        <p key={field + issue} class="call-note bad">
          <code>{field}</code> {issue}
        </p>
      ))}
      {!faults.length && !!invalidFields?.length && (
        <p class="call-note attention">The model got these wrong: {invalidFields.join(', ')}</p>
      )}
      {isChanged && <Part title={repaired ? 'Repaired arguments' : 'Edited arguments'} value={repaired ?? edited} />}
      <Part title={title} value={isChanged ? (end.error ? rest : (rest.result ?? null)) : value} problem={problem} />
    </>
  );
}
