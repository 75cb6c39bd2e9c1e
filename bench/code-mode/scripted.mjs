// Two tasks, each done in several ways by a scripted model. What it is sent is counted with a real tokenizer.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { AutoTokenizer, env } from '@huggingface/transformers';
import { defineAgent } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { z } from 'zod';
import { outcomeText } from '../../dist/contracts/wire/outcome.js';
import { cacheFolder } from '../../dist/util/cache-folder.js';

/** The local model's. Only its tokenizer is downloaded. */
const TOKENIZER = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';

const variant = z.object({
  item_id: z.string(),
  options: z.record(z.string(), z.string()),
  available: z.boolean(),
  price: z.number(),
});
/** The example's tools declare none. */
const RESULT_TYPES = {
  list_all_product_types: z.record(z.string(), z.string()),
  get_product_details: z.object({ name: z.string(), product_id: z.string(), variants: z.record(z.string(), variant) }),
};
const withResultType = (tool) =>
  tool.name in RESULT_TYPES ? { ...tool, outputSchema: z.toJSONSchema(RESULT_TYPES[tool.name]) } : tool;

const calls = (...list) => ({ calls: list });
const program = (code) => calls({ name: 'run_program', input: { code } });
const inStock = (products) =>
  products.flatMap(({ variants }) => Object.values(variants)).filter(({ available }) => available).length;

/** Reads every product. Each way takes its ids and its answer from what the run gave it. */
function fanOut({ tables }) {
  const list = calls({ name: 'list_all_product_types' });
  const reads = ({ outcomes: [ids] }) =>
    Object.values(ids).map((product_id) => ({ name: 'get_product_details', input: { product_id } }));
  const count = ({ outcomes }) => ({ text: String(inStock(outcomes.slice(1))) });
  const products = Object.values(tables.products);
  const ids = 'const ids = Object.values(await tools.list_all_product_types());';
  const counting = program(`${ids}
const products = await Promise.all(ids.map((product_id) => tools.get_product_details({ product_id })));
return products.flatMap(({ variants }) => Object.values(variants)).filter(({ available }) => available).length;`);
  const repeat = ({ outcomes }) => ({ text: String(outcomes.at(-1)) });
  return {
    task: 'How many variants are in stock, over all products?',
    check: ({ text }) => assert.equal(text, String(inStock(products))),
    ways: {
      'all calls in one reply': [list, (request) => calls(...reads(request)), count],
      'one call a turn': [list, ...products.map((_, index) => (request) => calls(reads(request)[index])), count],
      'code mode': [
        // With no result types, a model must look at one result before it can write the program.
        program(`${ids}\nreturn tools.get_product_details({ product_id: ids[0] });`),
        counting,
        repeat,
      ],
      'code mode with result types': [counting, repeat],
    },
  };
}

/** The data set's first task. The model must read each result to choose its next call, so a program holds one call. */
function sequential({ tasks: [{ brief, gold }], store }) {
  const done = { text: 'The exchange is requested.' };
  return {
    task: brief,
    check: (_, shop) => assert.deepEqual(store.final(shop).actions, [gold.at(-1).name]),
    ways: {
      'one call a turn': [...gold.map((call) => calls(call)), done],
      'code mode': [...gold.map(({ name, input }) => program(`return tools.${name}(${JSON.stringify(input)});`)), done],
    },
  };
}

/** All that a request holds, without the few tokens of framing that each provider adds in its own way. */
function textsOf({ instructions, tools, messages }) {
  const written = (block) => (block.type === 'call' ? block.name + JSON.stringify(block.input) : block.text);
  const said = (message) =>
    message.role === 'assistant'
      ? message.content.map(written)
      : message.role === 'tool'
        ? outcomeText(message)
        : message.text;
  return [
    instructions,
    ...tools.map(({ name, description, inputSchema }) => JSON.stringify({ name, description, inputSchema })),
    ...messages.flatMap(said),
  ];
}

export async function compareScripts(rig, shop) {
  env.cacheDir = join(cacheFolder(), 'tokenizers');
  const tokenizer = await AutoTokenizer.from_pretrained(TOKENIZER);
  const lengths = new Map();
  const lengthOf = (text) => lengths.get(text) ?? lengths.set(text, tokenizer.encode(text).length).get(text);
  const tokensIn = (requests) => requests.flatMap(textsOf).reduce((sum, text) => sum + lengthOf(text), 0);

  const rows = {};
  for (const [title, { task, check, ways }] of Object.entries({
    'fan-out': fanOut(shop),
    sequential: sequential(shop),
  }))
    for (const [way, script] of Object.entries(ways)) {
      const [name, model] = [`${title}, ${way}`, scriptedModel(script)];
      const agent = defineAgent({
        name: 'retail',
        model,
        instructions: shop.policy,
        tools: way.endsWith('result types') ? shop.tools.map(withResultType) : shop.tools,
        codeMode: way.startsWith('code mode'),
      });
      const result = await rig.run(agent, { task, context: { shop: name }, waits: () => ({ approve: true }) });
      assert.equal(result.status, 'completed', result.reason);
      assert.equal(model.requests.length, result.turns);
      check(result, name);
      rows[name] = {
        'model turns': result.turns,
        'input tokens': tokensIn(model.requests),
        'in the first request': tokensIn(model.requests.slice(0, 1)),
        'in the last': tokensIn(model.requests.slice(-1)),
      };
    }
  return rows;
}
