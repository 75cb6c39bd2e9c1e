import type { OpenWait } from '../../contracts/wire/wait';
import { post, runPath } from '../api/request';
import { Arguments } from '../parts/value';
import { ApprovalCard } from './approval-card';
import { Need, readJson } from './need';

type Props = { wait: OpenWait; isInRun?: boolean };

export function WaitCard(props: Props) {
  const { kind } = props.wait;
  if (kind === 'approval') return <ApprovalCard {...props} />;
  return kind === 'question' ? <QuestionCard {...props} /> : <EventCard {...props} />;
}

function QuestionCard({ wait, isInRun }: Props) {
  const { question, choices } = wait.input;
  const offered = Array.isArray(choices) ? choices.filter((choice) => typeof choice === 'string') : [];
  const settle = async ({ text }: Record<string, string>) => {
    await post(runPath(wait.run, 'waits', wait.id, 'answer'), { text });
    return 'Answered.';
  };
  const title = typeof question === 'string' ? question : <code>{wait.tool}</code>;
  return (
    <Need icon="question" kind="Question" title={title} about={wait} isInRun={isInRun} settle={settle}>
      {typeof question !== 'string' && <Arguments input={wait.input} />}
      <div class="buttons">
        {offered.map((choice) => (
          <button key={choice} type="submit" class="button choice" name="text" value={choice}>
            {choice}
          </button>
        ))}
        {!offered.length && (
          <>
            <input name="text" aria-label="Your answer" placeholder="Your answer" autocomplete="off" required />
            <button type="submit" class="button primary">
              Answer
            </button>
          </>
        )}
      </div>
    </Need>
  );
}

/** An event or a sleep needs nobody, but a person can stand in for the event, or end the wait. */
function EventCard({ wait, isInRun }: Props) {
  const { run, id, tool, name } = wait;
  const settle = async ({ order, value = '' }: Record<string, string>) => {
    if (order === 'expire') await post(runPath(run, 'waits', id, 'expire'));
    else await post(runPath(run, 'deliveries'), { name, value: readJson('The value', value) });
    return order === 'expire' ? 'The wait is over.' : `Delivered ${name}.`;
  };
  const title = (
    <>
      <code>{tool}</code> {name ? 'waits for' : 'sleeps'} {name && <code>{name}</code>}
    </>
  );
  return (
    <Need icon="clock" kind={name ? 'Event' : 'Sleep'} title={title} about={wait} isInRun={isInRun} settle={settle}>
      <div class="buttons">
        {name && (
          <>
            <input name="value" class="code" aria-label="Value" placeholder="The value, as JSON" autocomplete="off" />
            <button type="submit" class="button">
              Deliver
            </button>
          </>
        )}
        <button type="submit" class="button" name="order" value="expire">
          End the wait
        </button>
      </div>
    </Need>
  );
}
