import type { asn1 } from 'node-forge';

/** keytool writes 10,000 and OpenSSL 2,048. A million already take some seconds. */
export const MOST_ROUNDS = 1_000_000;

const [INTEGER, OCTET_STRING] = [2, 4];

/** The most rounds of hashing that a PKCS12 store asks for. Each such count follows its salt. */
export function roundsOf(node: asn1.Asn1, parse: (der: string) => asn1.Asn1): number {
  const { value, type } = node;
  if (typeof value === 'string') {
    try {
      // The bags are DER within an octet string; a salt or a ciphertext is not.
      return type === OCTET_STRING ? roundsOf(parse(value), parse) : 0;
    } catch {
      return 0;
    }
  }
  return value.reduce((most, child, index) => {
    const isCount = child.type === INTEGER && value[index - 1]?.type === OCTET_STRING;
    const hex =
      isCount && typeof child.value === 'string' && Buffer.from(child.value, 'binary').toString('hex');
    return Math.max(most, hex ? parseInt(hex, 16) : roundsOf(child, parse));
  }, 0);
}
