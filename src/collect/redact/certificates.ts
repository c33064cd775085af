import { X509Certificate } from 'node:crypto';

const PEM = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
const ED25519 = der(0x30, der(0x06, Buffer.from([43, 101, 112])));

/** A CA bundle names its owner, so it is replaced by one that is valid or invalid at just the same times. */
export function standInBundle(bundle: string): string {
  const text = Buffer.from(bundle, 'base64').toString();
  if (text.trim() === '') return Buffer.from(text).toString('base64');
  return btoa((text.match(PEM) ?? ['']).map(standIn).join(''));
}

function standIn(pem: string): string {
  try {
    const { validFrom, validTo } = new X509Certificate(pem);
    const name = der(
      0x30,
      der(0x31, der(0x30, der(0x06, Buffer.from([85, 4, 3])), der(0x0c, Buffer.from('redacted')))),
    );
    const key = der(0x30, ED25519, der(0x03, Buffer.alloc(33)));
    const body = der(
      0x30,
      der(0x02, Buffer.from([1])),
      ED25519,
      name,
      der(0x30, time(validFrom), time(validTo)),
      name,
      key,
    );
    const lines = der(0x30, body, ED25519, der(0x03, Buffer.alloc(65)))
      .toString('base64')
      .replace(/.{1,64}/g, '$&\n');
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  } catch {
    return 'not a certificate\n';
  }
}

function time(text: string): Buffer {
  return der(0x18, Buffer.from(new Date(text).toISOString().replace(/[-:T]|\.\d+/g, '')));
}

// Nothing here is longer than 255 bytes.
function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([tag, ...(content.length > 127 ? [0x81] : []), content.length]), content]);
}
