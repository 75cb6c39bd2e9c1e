import type * as S3 from '@aws-sdk/client-s3';
import type { BlobStore } from '../../temporal/blob-store';
import { loadPeer } from '../../util/load-peer.js';
import { refuseUnknownSettings } from '../../util/options';
import { checkKey, isKey } from './keys.js';

/** The options of `s3Store`. */
export interface S3StoreOptions {
  /** It must exist. */
  bucket: string;
  /** A folder in the bucket. The store touches nothing outside it. */
  prefix?: string;
  /** The URL of a service other than AWS, which is then addressed by path. */
  endpoint?: string;
  region?: string;
  /** By default the AWS SDK finds its own. */
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** Your own `S3Client`, in place of `endpoint`, `region` and `credentials`. */
  client?: { send(command: never): unknown };
}

/**
 * Keeps blobs in an S3 bucket, for workers on several machines. Needs `@aws-sdk/client-s3`. It needs the rights to get,
 * put, delete and list: without the last, S3 reports a missing blob as a refusal. That package's releases after early
 * January 2027 need Node 22.
 */
export function s3Store(options: S3StoreOptions): BlobStore {
  refuseUnknownSettings(options, ['bucket', 'prefix', 'endpoint', 'region', 'credentials', 'client'], 's3Store');
  const { bucket: Bucket, prefix = '', endpoint, region, credentials } = options;
  if (!Bucket) throw new Error('s3Store needs the name of a bucket.');
  if (options.client && (endpoint || region || credentials)) {
    throw new Error('s3Store takes a client, or an endpoint, region and credentials, but not both.');
  }
  const s3 = loadPeer<typeof S3>('@aws-sdk/client-s3', 's3Store');
  const client =
    (options.client as S3.S3Client | undefined) ??
    new s3.S3Client({
      endpoint,
      region,
      credentials,
      forcePathStyle: endpoint !== undefined,
      // Google's and Backblaze's stores refuse the checksums that the SDK adds by default.
      ...(endpoint && { requestChecksumCalculation: 'WHEN_REQUIRED', responseChecksumValidation: 'WHEN_REQUIRED' }),
      // By default the SDK waits for ever on a silent connection.
      requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
    });
  const folder = prefix.replace(/([^/])$/, '$1/');
  const objectFor = (key: string): { Bucket: string; Key: string } => ({ Bucket, Key: folder + checkKey(key) });

  function explain(action: string): (cause: Error) => never {
    return (cause) => {
      const remedy = "Check the bucket's name, region, endpoint and credentials.";
      throw new Error(`Could not ${action} the S3 bucket ${Bucket} (${cause.name}: ${cause.message}). ${remedy}`, {
        cause,
      });
    };
  }

  return {
    async put(key, data) {
      await client.send(new s3.PutObjectCommand({ ...objectFor(key), Body: data })).catch(explain('write to'));
    },
    async get(key) {
      return client
        .send(new s3.GetObjectCommand(objectFor(key)))
        .then(({ Body }) => Body?.transformToByteArray())
        .catch((error: Error) => (error.name === 'NoSuchKey' ? undefined : explain('read from')(error)));
    },
    async *list(start) {
      let ContinuationToken: string | undefined;
      do {
        const command = new s3.ListObjectsV2Command({ Bucket, Prefix: folder + start, ContinuationToken });
        const page = await client.send(command).catch(explain('list'));
        for (const { Key = '', Size = 0, LastModified = new Date() } of page.Contents ?? []) {
          const key = Key.slice(folder.length);
          if (isKey(key)) yield { key, bytes: Size, modified: LastModified };
        }
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
    },
    async delete(key) {
      await client.send(new s3.DeleteObjectCommand(objectFor(key))).catch(explain('delete from'));
    },
  };
}
