/** A refusal, with the status and the code that the caller is given. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const notFound = (what: string): HttpError => new HttpError(404, 'NOT_FOUND', `There is no such ${what}.`);
export const badRequest = (message: string): HttpError => new HttpError(400, 'BAD_REQUEST', message);
export const forbidden = (message: string): HttpError => new HttpError(403, 'FORBIDDEN', message);
export const mayNotDecide = (): HttpError =>
  forbidden("This caller may not decide on calls. The server's authenticate function sets approves.");

/** The gRPC codes of a server that is away or over a limit. */
const OUTAGES = [4, 8, 14];

/** `undefined` for an error that is no fault of the caller's, and whose words are not for the caller. */
export function toHttpError(error: unknown): HttpError | undefined {
  if (error instanceof HttpError) return error;
  const { name, code, message, cause } = Object(error) as Error & { code?: unknown };
  if (name === 'ClientError') {
    // Worded as for another tenant's run, so that the two cannot be told apart.
    if (code === 'RUN_NOT_FOUND') return notFound('run');
    return new HttpError(code === 'NO_WORKER' || code === 'DECISION_UNCONFIRMED' ? 503 : 409, String(code), message);
  }
  if (OUTAGES.includes(Number(code ?? Object(cause).code)))
    return new HttpError(503, 'UNAVAILABLE', 'Temporal does not answer. Try again in a moment.');
  // The client words its refusals of bad input as plain errors.
  if (code !== undefined || cause !== undefined) return undefined;
  if (name === 'RangeError') return new HttpError(413, 'TOO_LARGE', message);
  return name === 'Error' ? badRequest(message) : undefined;
}

export function errorResponse({ status, code, message }: HttpError): Response {
  return Response.json(
    { error: { code, message } },
    { status, headers: status === 401 ? { 'www-authenticate': 'Bearer' } : {} },
  );
}
