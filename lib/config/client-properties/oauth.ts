import type { OAuthSasl } from '@/lib/kafka/cluster-client';
import { extensionsSchema, tokenEndpointSchema } from '@/lib/kafka/sasl/client-credentials';
import type { Login } from './login';
import { readPem, type Source } from './tls';
import { EXTENSION_OPTION } from './jaas';
import type { PropertyFile } from './property-file';

const ONLY_CLIENT_CREDENTIALS =
  'offsetscope gets tokens with a client id and secret (the client_credentials grant). Ask your provider for those.';

/** The token endpoint's CAs: Java's options, Strimzi's, and librdkafka's keys. */
const truststore = (prefix: string): Source => ({
  what: 'certificate',
  part: 'certificates',
  inline: [`${prefix}ssl.truststore.certificates`],
  location: [`${prefix}ssl.truststore.location`],
  password: `${prefix}ssl.truststore.password`,
});
const HTTPS_CA: Source = { ...truststore(''), inline: ['https.ca.pem'], location: ['https.ca.location'] };

const OTHER_GRANT_KEY = /^sasl\.oauthbearer\.(?:assertion\.[a-z.]+|metadata\.authentication\.type)$/;
const OTHER_GRANT_OPTION =
  /^(?:oauth\.(?:(?:access|refresh)\.token(?:\.location)?|password\.grant\.username|client\.assertion(?:\.location)?)|unsecuredloginstringclaim_sub)$/;

function refuseOtherGrants(file: PropertyFile, login: Login): void {
  const grant = file.find('sasl.oauthbearer.grant.type');
  const other =
    file.unusedKeys.find((key) => OTHER_GRANT_KEY.test(key) && file.get(key) !== 'none') ??
    login.names.find((name) => OTHER_GRANT_OPTION.test(name)) ??
    (grant && grant.value !== 'client_credentials' ? `This ${grant.key}` : undefined);
  if (other) throw file.failure(`${other} is not supported. ${ONLY_CLIENT_CREDENTIALS}`);
}

function readExtensions(file: PropertyFile, login: Login): OAuthSasl['extensions'] {
  const listed = (file.get('sasl.oauthbearer.extensions') ?? '').split(',').filter((pair) => pair.trim());
  const options = login.names
    .filter((option) => EXTENSION_OPTION.test(option))
    .map((option) => [option.replace(EXTENSION_OPTION, ''), login.get(option)]);
  const pairs = [...listed.map((pair) => pair.split(/=(.*)/s, 2).map((part) => part.trim())), ...options];
  const extensions = extensionsSchema.safeParse(Object.fromEntries(pairs));
  if (extensions.success) return extensions.data;
  throw file.failure(
    'Each SASL extension must be name=value, with a name of letters only and a value in printable ASCII.',
  );
}

/** Java's keys since 4.1 come before its JAAS options, as they do in Java; then Strimzi's and librdkafka's. */
export function readOAuth(file: PropertyFile, login: Login): OAuthSasl {
  refuseOtherGrants(file, login);
  const read = (keys: string[], options: string[]): string | undefined => {
    const [key, option] = [
      file.get(...keys.map((each) => `sasl.oauthbearer.${each}`)),
      login.get(...options),
    ];
    return key ?? option;
  };
  const need = (what: string, keys: string[], options: string[]): string => {
    const value = read(keys, options);
    if (value) return value;
    throw file.failure(
      `OAUTHBEARER needs ${what}: give sasl.oauthbearer.${keys[0]}, or ${options[0]}="…" in sasl.jaas.config.`,
    );
  };

  const tokenEndpoint = need('a token endpoint', ['token.endpoint.url'], ['oauth.token.endpoint.uri']);
  if (!tokenEndpointSchema.safeParse(tokenEndpoint).success) {
    throw file.failure(
      `The token endpoint must be an https:// or http:// address, with no password in it. ${ONLY_CLIENT_CREDENTIALS}`,
    );
  }
  // These have nothing to add: a store's type is told from its content, and the method from the other keys.
  login.get('ssl.truststore.type', 'oauth.ssl.truststore.type');
  file.get('sasl.oauthbearer.method');
  return {
    mechanism: 'OAUTHBEARER',
    tokenEndpoint,
    clientId: need(
      'a client id',
      ['client.credentials.client.id', 'client.id'],
      ['clientId', 'oauth.client.id'],
    ),
    clientSecret: need(
      'a client secret',
      ['client.credentials.client.secret', 'client.secret'],
      ['clientSecret', 'oauth.client.secret'],
    ),
    scope: read(['scope'], ['scope', 'oauth.scope']),
    audience: login.get('oauth.audience'),
    extensions: readExtensions(file, login),
    ca: readPem(login, truststore('')) ?? readPem(login, truststore('oauth.')) ?? readPem(file, HTTPS_CA),
    urlEncode: file.get('sasl.oauthbearer.header.urlencode')?.toLowerCase() === 'true',
  };
}
