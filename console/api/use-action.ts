import { useRef, useState } from 'preact/hooks';
import { announce } from '../parts/toast';
import { changes } from './request';

export interface Action {
  isBusy: boolean;
  error?: Error;
  /** Resolves to whether the work succeeded. A second call while the first is under way does nothing. */
  run(work: () => Promise<unknown>, done?: string): Promise<boolean>;
}

/** Something that a person asks the server to do. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const isBusy = useRef(false);
  const run: Action['run'] = async (work, done) => {
    if (isBusy.current) return false;
    isBusy.current = true;
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
      if (done) announce(done);
      return true;
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
      return false;
    } finally {
      isBusy.current = false;
      changes.set(changes.value + 1);
    }
  };
  return { ...state, run };
}
