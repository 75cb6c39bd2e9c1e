module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // `npm run test:all` and `npx jest` run the slow files too.
  testPathIgnorePatterns: process.env.npm_lifecycle_event === 'test' ? ['\\.slow\\.test\\.ts$'] : [],
  testTimeout: 120_000,
  // Three suit even two cores, since many tests wait for a real timeout.
  maxWorkers: 3,
  // The AI SDK's newer packages are ES modules alone, which Jest cannot require on Node 20.
  transform: {
    '\\.ts$|node_modules/(ai|@ai-sdk|@workflow|zod)/.*\\.js$': ['@swc/jest', { jsc: { target: 'es2023' } }],
  },
  transformIgnorePatterns: [],
  // Tests drive the built package, as users do. `import('./x.js')` in source names `x.ts`.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1'] },
};
