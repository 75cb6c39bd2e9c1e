import { useContext } from 'preact/hooks';
import { count } from '../../util/count';
import { Icon } from '../parts/icon';
import { Loading, Problem } from '../parts/states';
import { runLink } from '../route';
import { RunScope } from './call-card';
import { Entries } from './entries';
import { useStory } from './use-story';

const SHOWN = 20;

/** A sub-agent's own conversation, inside the call that started it. */
export function SubAgent({ id, agent, isOver }: { id: string; agent: string; isOver: boolean }) {
  const { story, error } = useStory(id, { follow: false, revision: String(isOver) });
  const scope = useContext(RunScope);
  const from = Math.max(0, story.entries.length - SHOWN);
  const isUnborn = error?.status === 404;
  return (
    <section class="sub-agent" aria-label={`Sub-agent ${agent}`}>
      <a class="sub-agent-link" href={runLink(id)}>
        <Icon name="agents" /> {agent} <code>{id}</code>
        {from > 0 && ` has ${count(from, 'earlier entry', 'earlier entries')}`}
      </a>
      {isUnborn ? (
        <p class="muted">{isOver ? 'It has no run on record.' : 'It has not started yet.'}</p>
      ) : (
        <Problem error={error} />
      )}
      {!error && !story.entries.length && <Loading />}
      <RunScope.Provider value={{ ...scope, id, agent }}>
        <Entries story={story} from={from} to={story.entries.length} />
      </RunScope.Provider>
    </section>
  );
}
