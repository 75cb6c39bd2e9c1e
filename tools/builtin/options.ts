import { withoutUndefined } from '../../contracts/settings';
import type { PolicyOptions, RunContext } from '../tool';

/** What every built-in tool accepts besides its own settings. */
export interface BuiltinOptions<Args> extends PolicyOptions {
  /** Replaces the tool's name, so that one agent can have two of a kind. */
  name?: string;
  /** Added to the tool's own description. */
  description?: string;
  needsApproval?: boolean | ((args: Args, run: { context: RunContext }) => boolean | Promise<boolean>);
}

type Identity = PolicyOptions & { name: string; description: string };

/** A built-in tool's name, description and policy with the user's options laid over them, to spread into `defineTool`. */
export function withOptions<Args>(own: Identity, options: BuiltinOptions<Args>): BuiltinOptions<Args> & Identity {
  return {
    ...own,
    ...withoutUndefined(options),
    description: options.description ? `${own.description}\n\n${options.description}` : own.description,
    retry: { ...own.retry, ...options.retry },
  };
}
