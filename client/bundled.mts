// What a bundler takes for `perdure/client`, through the `module` condition of the package's exports.
import './provide-require.mjs';

export * from './index.js';
