import { useMemo, useState } from 'preact/hooks';
import { randomId } from '../api/request';
import { useAction } from '../api/use-action';
import { Form, focus } from '../parts/form';
import { Icon } from '../parts/icon';
import { Problem } from '../parts/states';

interface ComposerProps {
  placeholder: string;
  isFocused?: boolean;
  /** `id` stays the same while the text does, so that sending again after a lost answer adds nothing. */
  onSend(text: string, id: string): Promise<unknown>;
}

export function Composer({ placeholder, isFocused, onSend }: ComposerProps) {
  const [text, setText] = useState('');
  const id = useMemo(randomId, [text]);
  const action = useAction();
  const send = async () => {
    if (text.trim() && (await action.run(() => onSend(text, id)))) setText((now) => (now === text ? '' : now));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void send();
  };
  return (
    <Form class="composer" onSubmit={send}>
      <Problem error={action.error} />
      <div class="composer-box">
        <textarea
          ref={isFocused ? focus : undefined}
          aria-label="Your message"
          rows={1}
          placeholder={placeholder}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <button type="submit" class="button primary" aria-label="Send" aria-busy={action.isBusy}>
          <Icon name="send" />
        </button>
      </div>
    </Form>
  );
}
