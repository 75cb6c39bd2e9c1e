import type { JsonObject } from '../../contracts/rules/json';
import { settings } from '../../util/option-schemas';
import { parseOptions } from '../../util/options';
import { createModel } from '../create-model';
import { listingOf } from '../listings';
import type { Model } from '../model';
import { labelOf, MODEL_OPTIONS, type ModelOptions, toSpec } from '../options';
import { untilSilent } from '../silence';
import { readAiSdkReply, type StreamPart } from './reply';
import { aiSdkRequest, nativeOwner } from './request';

/** What is used of an AI SDK language model. */
export interface AiSdkModel {
  readonly specificationVersion: 'v3' | 'v4';
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ stream: unknown }>;
}

/** The options of `aiSdk`. The API key and the address are set on the provider. */
export interface AiSdkOptions extends Omit<ModelOptions, 'apiKey' | 'baseURL'> {
  /** More of the AI SDK's call options, such as `temperature` or `providerOptions`. They are stored in the run's history. */
  extra?: JsonObject;
}

const { apiKey: _apiKey, baseURL: _baseURL, ...FIELDS } = MODEL_OPTIONS;
const OPTIONS = settings(FIELDS);

/** Any language model of the AI SDK, such as `google('gemini-3-pro')`. The `ai` package itself is not needed. */
export function aiSdk(model: AiSdkModel, given: AiSdkOptions = {}): Model {
  if (typeof model?.doStream !== 'function')
    throw new Error("aiSdk() takes a language model from an AI SDK provider package, such as google('gemini-3-pro').");
  const { specificationVersion: version, provider, modelId: id } = model;
  const label = labelOf({ provider, id });
  if (version !== 'v3' && version !== 'v4')
    throw new Error(
      `${label} follows version ${version} of the AI SDK's specification. Use a release of its package that follows v3 or v4.`,
    );
  const options = parseOptions(OPTIONS, given, label);
  const { price, contextWindow = 128_000 } = listingOf(id, { providerId: provider });
  const spec = toSpec(
    {
      provider,
      id,
      // The object serves this one model, wherever it is.
      address: `ai-sdk:${id}`,
      reserved: ['prompt', 'tools', 'maxOutputTokens', 'headers'],
      maxTokens: 16_384,
      contextWindow,
      price,
      settings: {},
    },
    options,
  );
  return createModel(spec, {
    key: "the provider's apiKey option, or its variable on the worker",
    render: (request) => aiSdkRequest(request, version),
    send(body, request, { signal, ...watchers }) {
      const parts = untilSilent(options.idleTimeout, signal, async (abortSignal) => {
        const { stream } = await model.doStream({ ...body, abortSignal } as never);
        return stream as AsyncIterable<StreamPart>;
      });
      return readAiSdkReply(parts, { body, provider: nativeOwner(request.spec) }, watchers);
    },
  });
}
