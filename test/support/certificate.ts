import { generate } from 'selfsigned';

/** A self-signed certificate for this name and for 127.0.0.1, which is its own authority. */
export async function certificateFor(name: string) {
  const altNames = [
    { type: 2, value: name },
    { type: 7, ip: '127.0.0.1' },
  ];
  const extensions = [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames },
  ];
  const pair = await generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions,
  });
  return { key: pair.private, cert: pair.cert };
}
