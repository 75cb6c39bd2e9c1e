import { generateKeyPairSync, sign } from 'node:crypto';

// Node can check certificates but not make them, and the tests may not count on openssl. So this writes the DER.
function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}
const sequence = (...parts) => der(0x30, ...parts);
const oid = (hex) => der(6, Buffer.from(hex, 'hex'));
const ECDSA_SHA256 = sequence(oid('2a8648ce3d040302'));
const commonName = (name) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, name))));
const isAuthority = sequence(oid('551d13'), der(4, sequence(der(1, [255]))));
const dnsName = (name) => sequence(oid('551d11'), der(4, sequence(der(0x82, name))));

/** A certificate for a host name, or with no issuer an authority's. */
export function certificate(name, issuer) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const signed = sequence(
    der(0xa0, der(2, [2])),
    der(2, [1]),
    ECDSA_SHA256,
    commonName(issuer?.name ?? name),
    sequence(der(0x17, '200101000000Z'), der(0x18, '21000101000000Z')),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(issuer ? dnsName(name) : isAuthority)),
  );
  const whole = sequence(signed, ECDSA_SHA256, der(3, [0], sign('sha256', signed, issuer?.key ?? key)));
  const lines = whole
    .toString('base64')
    .match(/.{1,64}/g)
    .join('\n');
  return { name, key, cert: `-----BEGIN CERTIFICATE-----\n${lines}\n-----END CERTIFICATE-----\n` };
}
