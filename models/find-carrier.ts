import type { ModelSpec } from '../contracts/wire/model';
import type { Model } from './model';

/**
 * The first of `models` that can carry requests for a pinned model. It is the same model at the same server; or
 * another model at that server; or the same model at a new address, which is how a server moves.
 */
export function findCarrier(pinned: ModelSpec, models: readonly Model[]): Model | undefined {
  const kin = models.filter(({ spec }) => spec.provider === pinned.provider);
  const atServer = kin.filter(({ spec }) => isSameServer(pinned, spec));
  const isSameModel = ({ spec }: Model): boolean => spec.id === pinned.id;
  return atServer.find(isSameModel) ?? atServer[0] ?? kin.find(isSameModel);
}

function isSameServer(pinned: ModelSpec, deployed: ModelSpec): boolean {
  if (pinned.server) return pinned.server === deployed.server;
  // A plan of format 1 names no server. Only this setting shows that one is not the provider's own, and so unknown.
  return ![pinned, deployed].some(({ settings }) => settings.maxTokensField === 'max_tokens');
}
