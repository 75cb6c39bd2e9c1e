import { encryption } from 'perdure';

/** The codec of the encrypted history. Its key is 32 bytes of 7, and guards nothing. */
export const codec = encryption({ keyId: 'test', keys: { test: Buffer.alloc(32, 7).toString('base64') } });
