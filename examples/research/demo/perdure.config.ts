// The research agent with a script where the model would be. Each step is built from the real results before it.
import type { Config } from 'perdure';
import { type ScriptedRequest, type ScriptedStep, scriptedModel } from 'perdure/testing';
import { researchAgent } from '../agent';

const call = (text: string, name: string, input: Record<string, string | number>): ScriptedStep => ({
  text,
  calls: [{ name, input }],
});

function found(pattern: RegExp, text: string): string {
  const match = pattern.exec(text)?.[1];
  if (match === undefined) throw new Error(`The script expected ${pattern} in: ${text}`);
  return match;
}

// It goes by the conversation alone, so that any worker can play any turn.
async function play({ turn, outcomes }: ScriptedRequest): Promise<ScriptedStep> {
  const [documents, python, rejection, customers, receipt] = outcomes;
  switch (turn) {
    case 1:
      return call('I will read how the limiter works.', 'search_documents', { query: 'bucket refill rate', top_k: 2 });
    case 2: {
      const [{ content, source }] = documents.results;
      const code = [
        'requests_per_minute = 1000',
        found(/(refill_rate = .*)/, content),
        found(/(capacity = .*)/, content),
        "print(f'{refill_rate:.2f} tokens a second, with bursts of up to {capacity:.0f} requests')",
      ];
      return call(`${source} has the formula.`, 'execute_python_code', { code: code.join('\n') });
    }
    case 3:
      return call('Now for the customer.', 'search_database', { query: 'country = US AND signup_date > 2025-01-01' });
    case 4:
      return call('I will quote the values, as the error says.', 'search_database', {
        query: found(/single quotes: (.*)/, rejection.field_errors[0].issue),
      });
    case 5: {
      // The first worker never finishes this reply, so the kill finds it in mid-request on a machine of any speed.
      if (process.env.DEMO_STALL) await new Promise(() => {});
      const [{ company, email }] = customers.results;
      return call(`I will write to ${company}.`, 'send_email', {
        to: email,
        subject: 'Your refill rate',
        body: `Hello ${company},\n\nAt 1,000 requests a minute, your bucket refills at\n${python.stdout}`,
      });
    }
    default:
      return { text: `The email was ${receipt.status ?? 'not sent'}.\nThe refill rate is ${python.stdout.trim()}.` };
  }
}

const model = scriptedModel(play, { id: 'scripted model', retry: { maximumAttempts: 10 } });

export default { agents: [researchAgent(model)] } satisfies Config;
