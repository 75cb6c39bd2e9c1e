import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon';

interface FoldProps {
  class?: string;
  summary: ComponentChildren;
  /** Holds until a person opens or closes it. */
  isOpen?: boolean;
  children: ComponentChildren;
}

/** A disclosure whose content exists only while it is open. */
export function Fold({ class: name = '', summary, isOpen = false, children }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? isOpen;
  return (
    <div class={`fold ${name}`}>
      <button type="button" class="fold-summary" aria-expanded={open} onClick={() => setChosen(!open)}>
        {summary}
        <Icon name="chevron" />
      </button>
      {open && <div class="fold-body">{children}</div>}
    </div>
  );
}
