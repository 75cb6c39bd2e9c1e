import { resolveConnection } from '../../temporal/connection.js';

test('empty variables leave the defaults', () => {
  const env = { TEMPORAL_ADDRESS: '', TEMPORAL_API_KEY: '', TEMPORAL_TLS: '', TEMPORAL_TLS_SERVER_NAME: '' };
  expect(resolveConnection({}, env)).toEqual({
    address: '127.0.0.1:7233',
    namespace: 'default',
    tls: false,
    metadata: {},
  });
});

test('options come before variables', () => {
  const env = {
    TEMPORAL_ADDRESS: 'env.test:1',
    TEMPORAL_NAMESPACE: 'env',
    TEMPORAL_API_KEY: 'env\n',
    TEMPORAL_TLS: 'TRUE',
  };
  expect(resolveConnection({}, env)).toMatchObject({
    address: 'env.test:1',
    namespace: 'env',
    apiKey: 'env',
    tls: true,
  });
  const options = { address: 'mine.test:2', namespace: 'mine', apiKey: 'mine', tls: false };
  expect(resolveConnection(options, env)).toMatchObject(options);
});

test('`tls: true` keeps the certificates that variables name', () => {
  const env = { TEMPORAL_TLS: 'false', TEMPORAL_TLS_SERVER_NAME: 'name.test' };
  expect(resolveConnection({ tls: true }, env).tls).toEqual({ serverNameOverride: 'name.test' });
});

test.each([
  [{ TEMPORAL_ADDRESS: 'https://user:SECRET@host.test' }, 'must be host:port'],
  [{ TEMPORAL_TLS: 'maybe' }, 'true or false'],
  [{ TEMPORAL_API_KEY: 'SECRET\nmore' }, 'line break'],
  [{ TEMPORAL_GRPC_META_A: 'SECRET\r\nb: c' }, 'one line'],
  [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'SECRET' }, 'Set TEMPORAL_TLS_CLIENT_CERT_PATH'],
  [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'SECRET', TEMPORAL_TLS_CLIENT_KEY_PATH: 'a' }, 'Unset one'],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: 'SECRET' }, 'readable file (ENOENT)'],
  [{ TEMPORAL_TLS_DISABLE_HOST_VERIFICATION: 'true' }, 'TEMPORAL_TLS_SERVER_NAME'],
])('%j is refused without being shown', (env, message) => {
  expect(() => resolveConnection({}, env)).toThrow(message);
  expect(() => resolveConnection({}, env)).not.toThrow('SECRET');
});
