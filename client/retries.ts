import { type ConnectionOptions, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { messageOf } from '../contracts/rules/text';

type Interceptor = NonNullable<ConnectionOptions['interceptors']>[number];
type Attempt = ReturnType<Parameters<Interceptor>[1]>;

export const GRPC = {
  cancelled: 1,
  deadlineExceeded: 4,
  notFound: 5,
  resourceExhausted: 8,
  failedPrecondition: 9,
  internal: 13,
  unavailable: 14,
} as const;

const temporalRetries = makeGrpcRetryInterceptor(defaultGrpcRetryOptions());

/**
 * Temporal's retries of a request, made to stop. Left alone, they ignore a cancel after the first attempt, and one
 * that falls due on a closed connection throws from its timer, which ends the process.
 */
export const stoppableRetries: Interceptor = (options, nextCall) => {
  let latest: Attempt;
  let cancelled = false;
  const call = temporalRetries(options, (callOptions) => {
    try {
      latest = cancelled ? refused(GRPC.cancelled, 'Cancelled on client') : nextCall(callOptions);
    } catch (error) {
      latest = refused(GRPC.internal, messageOf(error));
    }
    return latest;
  });
  call.cancelWithStatus = (code, details) => {
    cancelled = true;
    latest.cancelWithStatus(code, details);
  };
  return call;
};

/** An attempt that fails without being sent. */
function refused(code: number, details: string): Attempt {
  const nothing = (): void => undefined;
  return {
    start: (metadata, listener) =>
      queueMicrotask(() => {
        // As a real call does. Temporal's retries throw at a first status that no message came before.
        listener?.onReceiveMessage?.(null);
        listener?.onReceiveStatus?.({ code, details, metadata });
      }),
    cancelWithStatus: nothing,
    sendMessage: nothing,
    sendMessageWithContext: nothing,
    startRead: nothing,
    halfClose: nothing,
    getPeer: () => 'none',
    getAuthContext: () => null,
  };
}
