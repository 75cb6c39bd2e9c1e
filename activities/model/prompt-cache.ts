import { LRUCache } from 'lru-cache';
import type { Catalog, DeployedAgent } from '../../agents/deployed-agent';
import { readPages } from '../../contracts/rules/page';
import { extendHash, type PromptRef } from '../../contracts/wire/activities';
import type { Message } from '../../contracts/wire/conversation';
import { currentRun } from '../runtime/deployment';
import { queryRun } from '../runtime/query-run';

/** A message with the hash and the size of the conversation that it ends. */
interface HashedMessage {
  message: Message;
  hash: string;
  size: number;
}

const MIB = 1024 * 1024;

/** The catalogs and conversations that this worker has seen lately. What it lacks, it reads from the workflow. */
export class Prompts {
  private readonly catalogs = new LRUCache<string, Catalog>({
    maxSize: 16 * MIB,
    sizeCalculation: (catalog) => JSON.stringify(catalog).length,
  });
  private readonly conversations = new LRUCache<string, HashedMessage[]>({
    max: 2000,
    maxSize: 48 * MIB,
    sizeCalculation: (links) => links.at(-1)?.size ?? 1,
  });

  /** The current run's plan and tools, as they were pinned. */
  async catalog(deployed: DeployedAgent, digest: string): Promise<Catalog> {
    const known = deployed.catalog.plan.digest === digest ? deployed.catalog : this.catalogs.get(digest);
    if (known) return known;
    const [first, ...rest] = await readPages((from) => queryRun(currentRun(), 'catalog', from));
    if (!first || !('plan' in first)) throw new Error('The run did not give its plan.');
    const catalog = { plan: first.plan, tools: rest.flatMap((entry) => ('tool' in entry ? [entry.tool] : [])) };
    // An attempt that outlived a change of plan must not file the new one under the old digest.
    if (catalog.plan.digest === digest || digest === currentRun().execution) this.catalogs.set(digest, catalog);
    return catalog;
  }

  rememberCatalog(catalog: Catalog): void {
    this.catalogs.set(catalog.plan.digest, catalog);
  }

  /** The current run's conversation. The hash proves that what was cached is still its start. */
  async conversation(ref: PromptRef): Promise<Message[]> {
    const run = currentRun();
    const complete = async (start: HashedMessage[]): Promise<HashedMessage[]> => {
      const read = (from: number) => queryRun(run, 'messages', from).then((page) => page ?? { items: [], total: 0 });
      const missing = start.length < ref.position ? await readPages(read, start.length) : [];
      if (start.length + missing.length < ref.position)
        throw new Error('The run has moved on since this attempt began.');
      return extend(start, [...missing.slice(0, ref.position - start.length), ...(ref.fresh ?? [])]);
    };
    const cached = this.conversations.get(run.id)?.slice(0, ref.position);
    let links = await complete(cached ?? []);
    // What the workflow holds is right even if its hash differs, as it would after an upgrade that reworded an error.
    if (cached?.length && links.at(-1)?.hash !== ref.hash) links = await complete([]);
    this.conversations.set(run.id, links);
    return links.map(({ message }) => message);
  }

  /** Adds the reply that the workflow is about to append, which saves sending it back. */
  remember(message: Message): void {
    const { id } = currentRun();
    const links = this.conversations.get(id);
    if (links) this.conversations.set(id, extend(links, [message]));
  }
}

function extend(start: readonly HashedMessage[], messages: readonly Message[]): HashedMessage[] {
  const links = [...start];
  for (const message of messages) {
    const { hash = '', size = 0 } = links.at(-1) ?? {};
    const json = JSON.stringify(message);
    links.push({ message, hash: extendHash(hash, json), size: size + json.length });
  }
  return links;
}
