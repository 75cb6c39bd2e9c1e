import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../api/use-action';
import { Form } from './form';
import { Problem } from './states';

interface DialogProps {
  title: string;
  /** The words on the button that does the work. */
  verb: string;
  isDangerous?: boolean;
  /** Announced once the work has succeeded. */
  done?: string;
  work(fields: Record<string, string>): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal form. It stays open, with the reason, when its work fails. */
export function Dialog({ title, verb, isDangerous, done, work, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const action = useAction();
  const heading = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <Form class="stack" onSubmit={async (fields) => (await action.run(() => work(fields), done)) && close()}>
        <h2 id={heading}>{title}</h2>
        {children}
        <Problem error={action.error} />
        <div class="buttons end">
          <button type="button" class="button" onClick={close}>
            Close
          </button>
          <button type="submit" class={`button ${isDangerous ? 'danger' : 'primary'}`} aria-busy={action.isBusy}>
            {verb}
          </button>
        </div>
      </Form>
    </dialog>
  );
}
