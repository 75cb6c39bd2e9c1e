import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Labels } from '../../contracts/rules/labels';
import { useAction } from '../api/use-action';
import { Form } from '../parts/form';
import { Icon, type IconName } from '../parts/icon';
import { LabelLinks } from '../parts/labels';
import { Problem } from '../parts/states';
import { Time } from '../parts/time';
import { announce } from '../parts/toast';
import { runLink } from '../route';

interface NeedProps {
  icon: IconName;
  kind: string;
  title: ComponentChildren;
  about: { run: string; agent?: string; labels?: Labels; requestedAt?: string; deadline?: string };
  /** On its run's own page, a card need not say which run it is about. */
  isInRun?: boolean;
  /** Does what the form asks, and gives the words that confirm it. */
  settle(fields: Record<string, string>): Promise<string>;
  children: ComponentChildren;
}

/** The second half of a double click could land on the next card, which has moved up in the meantime. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** A form for one thing that needs a person. It goes once that is settled, even where the list lags. */
export function Need({ icon, kind, title, about, isInRun, settle, children }: NeedProps) {
  const action = useAction();
  const [isSettled, setSettled] = useState(false);
  if (isSettled) return null;
  const submit = (fields: Record<string, string>, form: HTMLFormElement) =>
    action.run(async () => {
      announce(await settle(fields));
      // The focus would otherwise fall back to the start of the page.
      if (form.contains(document.activeElement))
        form.closest<HTMLElement>('[tabindex]')?.focus({ preventScroll: true });
      setSettled(true);
    });
  return (
    <article class={`need card need-${icon}`} aria-label={`${kind} in ${about.run}`} aria-busy={action.isBusy}>
      <span class="need-icon">
        <Icon name={icon} />
      </span>
      <Form onClickCapture={ignoreSecondClick} class="stack" onSubmit={submit}>
        <header>
          <h2>{title}</h2>
          <div class="facts">
            <span>{kind}</span>
            {!isInRun && <a href={runLink(about.run)}>{about.run}</a>}
            {about.agent && <span>{about.agent}</span>}
            {about.requestedAt && <Time at={about.requestedAt} />}
            {about.deadline && (
              <span>
                ends <Time at={about.deadline} />
              </span>
            )}
            {!isInRun && <LabelLinks labels={about.labels} />}
          </div>
        </header>
        {children}
        <Problem error={action.error} />
      </Form>
    </article>
  );
}

/** Reads a field that holds JSON. */
export function readJson(what: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} must be JSON. ${(error as Error).message}`);
  }
}
