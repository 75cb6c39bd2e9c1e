import { Store, useStore } from '../store';

const SHOWN_MS = 4000;
const message = new Store('');
let timer: number | undefined;

/** Confirms an action, on the screen and to a screen reader. */
export function announce(text: string): void {
  message.set(text);
  clearTimeout(timer);
  timer = window.setTimeout(() => message.set(''), SHOWN_MS);
}

export function Toast() {
  const text = useStore(message);
  return (
    <div class="toast" role="status">
      {text && <p>{text}</p>}
    </div>
  );
}
