import type { ComponentChildren } from 'preact';

interface FormProps {
  class?: string;
  onClickCapture?(event: MouseEvent): void;
  /** Gets the named fields, with the name and value of the button that was pressed. */
  onSubmit(fields: Record<string, string>, form: HTMLFormElement): unknown;
  children: ComponentChildren;
}

export function Form({ onSubmit, ...rest }: FormProps) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        onSubmit(Object.fromEntries(new FormData(form, event.submitter)) as Record<string, string>, form);
      }}
    />
  );
}

/** As a field's `ref`, gives it the focus when it appears. */
export const focus = (field: HTMLElement | null): void => field?.focus({ preventScroll: true });
