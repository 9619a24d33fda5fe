import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { causeOf, Failure, messageOf } from '../../core/failure.js';

export interface CertificateFiles {
  cert: string;
  key: string;
}

export type KeyPair = Record<'cert' | 'key', Buffer>;

/** Reads a certificate and its key, and makes sure that they belong together. */
export async function readKeyPair(files: CertificateFiles): Promise<KeyPair> {
  const read = (part: keyof CertificateFiles): Promise<Buffer> =>
    readFile(files[part]).catch((error: unknown) => {
      throw new Failure(`The --tls-${part} file ${files[part]} can't be read (${causeOf(error)}).`);
    });
  const pair = { cert: await read('cert'), key: await read('key') };
  try {
    createSecureContext(pair);
    if (!new X509Certificate(pair.cert).checkPrivateKey(createPrivateKey(pair.key)))
      throw new Error('they do not match');
  } catch (error) {
    throw new Failure(`${files.cert} and ${files.key} are not a certificate and its key in PEM (${messageOf(error)}).`);
  }
  return pair;
}

/** Reloads a renewed certificate. A renewal writes two files, so a key and certificate that don't match are ignored. */
export class RenewedCertificate {
  private lastFault: string | undefined;

  constructor(
    private readonly files: CertificateFiles,
    public pair: KeyPair,
    private readonly say: (message: string) => void,
  ) {}

  /** Tells whether `pair` has changed. */
  async reload(): Promise<boolean> {
    try {
      const pair = await readKeyPair(this.files);
      this.lastFault = undefined;
      if (pair.cert.equals(this.pair.cert)) return false;
      this.pair = pair;
      this.say(`Loaded the renewed certificate ${this.files.cert}.`);
      return true;
    } catch (error) {
      if (messageOf(error) !== this.lastFault)
        this.say(`${messageOf(error)} The certificate from before stays in use.`);
      this.lastFault = messageOf(error);
      return false;
    }
  }
}
