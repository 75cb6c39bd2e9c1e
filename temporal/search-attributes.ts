import { type Client, isGrpcServiceError } from '@temporalio/client';
import { LABELS_ATTRIBUTE, SEARCH_ATTRIBUTES } from '../contracts/wire/names';

const RECHECK_MS = 60_000;
const INVALID_ARGUMENT = 3;

/** Which of Perdure's optional search attributes a server has. A query tells, and needs no operator's rights. */
export class RegisteredAttributes {
  private readonly known = new Map<string, { at: number; answer: boolean }>();

  agentAndStatus(client: Client): Promise<boolean> {
    return this.has(client, Object.values(SEARCH_ATTRIBUTES));
  }

  labels(client: Client): Promise<boolean> {
    return this.has(client, [LABELS_ATTRIBUTE]);
  }

  private async has(client: Client, names: string[]): Promise<boolean> {
    const query = names.map((name) => `${name} = '-'`).join(' AND ');
    const last = this.known.get(query);
    if (last && Date.now() - last.at < RECHECK_MS) return last.answer;
    try {
      await client.withDeadline(Date.now() + 5000, () => client.workflow.count(query));
      this.known.set(query, { at: Date.now(), answer: true });
      return true;
    } catch (error) {
      const { cause } = error as Error;
      if (isGrpcServiceError(cause) && cause.code === INVALID_ARGUMENT)
        this.known.set(query, { at: Date.now(), answer: false });
      return false;
    }
  }
}
