import { useEffect, useRef } from 'preact/hooks';
import { AgentsPage } from './agents/agents-page';
import { isOffline } from './api/request';
import { isRefused, token } from './api/token';
import type { Inbox, ServerInfo } from './api/types';
import { useResource } from './api/use-resource';
import { InboxPage, inboxSize } from './inbox/inbox-page';
import { Navigation } from './navigation';
import { Empty } from './parts/states';
import { Toast } from './parts/toast';
import { useRoute } from './route';
import { RunPage } from './run/run-page';
import { RunsPage } from './runs/runs-page';
import { SignIn } from './sign-in';
import { useStore } from './store';

export function App() {
  const key = useStore(token);
  return useStore(isRefused) ? <SignIn /> : <Console key={key} />;
}

function Console() {
  const { page, id, query } = useRoute();
  const info = useResource<ServerInfo>('info', 30_000).data;
  const offline = useStore(isOffline);
  const inbox = useResource<Inbox>('inbox', page === 'inbox' ? 3000 : 15_000);
  const main = useRef<HTMLElement>(null);
  const place = useRef(`${page}/${id}`);

  // Keyboards and screen readers start at the top of a new page, as after a real navigation.
  useEffect(() => {
    if (place.current === `${page}/${id}`) return;
    place.current = `${page}/${id}`;
    main.current?.scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [page, id]);

  const content = () => {
    if (page === 'runs')
      return id ? <RunPage key={id} id={id} query={query} info={info} /> : <RunsPage query={query} />;
    if (page === 'inbox') return <InboxPage inbox={inbox} />;
    if (page === 'agents') return <AgentsPage name={id} query={query} />;
    return (
      <Empty icon="question" title="There is no such page">
        <a href="#/runs">Go to the runs</a>
      </Empty>
    );
  };

  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Navigation page={page} waiting={inbox.data && inboxSize(inbox.data)} info={info} />
      <div class="stage">
        {!offline && info?.hasWorker === false && (
          <p class="banner" role="alert">
            <strong>No worker is running.</strong> Runs wait until one starts, such as <code>perdure worker</code>.
          </p>
        )}
        {offline && (
          <p class="banner" role="alert">
            <strong>Offline.</strong> The server cannot be reached. This page catches up when it is back.
          </p>
        )}
        <main ref={main} tabIndex={-1}>
          {content()}
        </main>
      </div>
      <Toast />
    </div>
  );
}
