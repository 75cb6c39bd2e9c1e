import { post, runPath } from '../api/request';
import { Dialog } from '../parts/dialog';
import { go, runLink } from '../route';

export function ForkDialog({ id, turn, onClose }: { id: string; turn: number; onClose(): void }) {
  const fork = async ({ message }: Record<string, string>) => {
    const made = await post<{ id: string }>(runPath(id, 'fork'), { turn, message: message?.trim() || undefined });
    go(runLink(made.id));
  };
  return (
    <Dialog
      title={`Fork from turn ${turn}`}
      verb="Start the fork"
      done="The fork has started."
      work={fork}
      onClose={onClose}
    >
      <p class="muted">
        A new run goes on from the end of this turn. It inherits the keys of this run's run-once calls, so it repeats
        none of them.
      </p>
      <label class="field">
        A message for the model (optional)
        <textarea name="message" rows={3} />
      </label>
    </Dialog>
  );
}
