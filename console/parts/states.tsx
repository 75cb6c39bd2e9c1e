// What a page shows in place of its content: nothing yet, nothing at all, or an error.
import type { ComponentChildren } from 'preact';
import type { Resource } from '../api/use-resource';
import { Icon, type IconName } from './icon';

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <div class="muted">{children}</div>
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="progressbar" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Problem({ error }: { error?: Error }) {
  if (!error) return null;
  return (
    <p class="problem" role="alert">
      {error.message}
    </p>
  );
}

/** Old data stays on show under an error. Being offline has a banner of its own. */
export function Loaded<Data>({ from, children }: { from: Resource<Data>; children(data: Data): ComponentChildren }) {
  const { data, error, reload } = from;
  if (data)
    return (
      <>
        <Problem error={error?.status === 0 ? undefined : error} />
        {children(data)}
      </>
    );
  if (!error) return <Loading />;
  return (
    <Empty icon="warning" title={error.status === 404 ? 'Not found' : 'This could not be loaded'}>
      <p role="alert">{error.message}</p>
      <button type="button" class="button" onClick={reload}>
        Try again
      </button>
    </Empty>
  );
}
