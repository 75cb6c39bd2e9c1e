// `perdure/server`: runs over HTTP, for any framework that speaks `Request` and `Response`.
export type { Caller, Permission } from './caller';
export { createHandler, type HandlerOptions } from './handler';
