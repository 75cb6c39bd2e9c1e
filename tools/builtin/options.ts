import { z } from 'zod';
import { withoutUndefined } from '../../util/options';
import { defineTool } from '../define/define';
import type { PolicyOptions, RunContext, SharingOptions } from '../tool';

/** What every built-in tool accepts besides its own settings. */
export interface BuiltinOptions<Args> extends PolicyOptions, SharingOptions {
  /** Replaces the tool's name, so that one agent can have two of a kind. */
  name?: string;
  /** Added to the tool's own description. */
  description?: string;
  needsApproval?: boolean | ((args: Args, run: { context: RunContext }) => boolean | Promise<boolean>);
}

type Identity = PolicyOptions & { name: string; description: string };

/** A built-in tool's name, description and policy with the user's options laid over them, to spread into `defineTool`. */
export function withOptions<Args>(own: Identity, options: BuiltinOptions<Args>): BuiltinOptions<Args> & Identity {
  const merged = {
    ...own,
    ...withoutUndefined(options),
    description: options.description ? `${own.description}\n\n${options.description}` : own.description,
    retry: { ...own.retry, ...options.retry },
  };
  // Some tools are defined only when a worker opens them, which is late to hear of a misspelt option.
  defineTool({ ...(merged as Identity), input: z.object({}), run() {} });
  return merged;
}
