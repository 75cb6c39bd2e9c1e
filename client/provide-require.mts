// Temporal's client is CommonJS. In an ESM bundle it still calls `require` for Node's own modules, and finds none.
import { createRequire } from 'node:module';

// A bundler replaces `require` with a stub, so that name cannot tell the formats apart.
if (typeof __filename === 'undefined') Object.assign(globalThis, { require: createRequire(process.execPath) });
