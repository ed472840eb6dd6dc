import { dirname } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { resolveConfig } from '@/lib/config/config';
import { readClientProperties } from '@/lib/config/client-properties/client-properties';
import { awsRegionOf } from '@/lib/kafka/sasl/msk-iam';
import { newIdentity } from '../support/kafka-certificates';
import { scratchFile } from '../support/offsetscope';

afterEach(() => vi.unstubAllEnvs());

const read = (...lines: string[]) =>
  readClientProperties(scratchFile('client.properties', ['security.protocol=SASL_SSL', ...lines].join('\n')));
const fromYaml = (sasl: object, bootstrapServers = 'kafka.example:9093') =>
  resolveConfig({ clusters: [{ name: 'a', bootstrapServers, sasl }] }, 'offsetscope.yaml').clusters[0]!
    .connection.sasl;

const ca = newIdentity('Provider CA').cert;
const caFile = scratchFile('ca.pem', ca);
const URL = 'https://id.example/token';
const OAUTH = 'sasl.mechanism=OAUTHBEARER';
const ENDPOINT = `sasl.oauthbearer.token.endpoint.url=${URL}`;
const MODULE =
  'sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required';
const IAM = [
  'sasl.mechanism=AWS_MSK_IAM',
  'sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required',
] as const;
const extensions = { logicalCluster: 'lkc-1', identityPoolId: 'pool-a=b' };
const oauth = {
  mechanism: 'OAUTHBEARER',
  tokenEndpoint: URL,
  clientId: 'app',
  clientSecret: 'hunter2',
  scope: 'a b',
  extensions,
  ca,
};

describe('OAUTHBEARER', () => {
  it.each([
    [
      "Java's options",
      OAUTH,
      ENDPOINT,
      'sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler',
      `${MODULE} clientId='app' clientSecret='hunter2' scope='a b' \\`,
      `  extension_logicalCluster='lkc-1' extension_identityPoolId='pool-a=b' ssl.truststore.location="${caFile}" ssl.truststore.type=PEM;`,
    ],
    [
      "Java's keys, which come before its options",
      OAUTH,
      ENDPOINT,
      'sasl.oauthbearer.jwt.retriever.class=org.apache.kafka.common.security.oauthbearer.ClientCredentialsJwtRetriever',
      'sasl.oauthbearer.client.credentials.client.id=app',
      'sasl.oauthbearer.client.credentials.client.secret=hunter2',
      'sasl.oauthbearer.scope=a b',
      `${MODULE} clientId=old extension_logicalCluster="lkc-1" extension_identityPoolId="pool-a=b" ssl.truststore.location="${caFile}";`,
    ],
    [
      "Strimzi's options",
      OAUTH,
      'sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler',
      `${MODULE} oauth.client.id="app" oauth.client.secret="hunter2" oauth.token.endpoint.uri="${URL}" oauth.scope="a b" \\`,
      `  oauth.sasl.extension.logicalCluster="lkc-1" oauth.sasl.extension.identityPoolId="pool-a=b" oauth.ssl.truststore.location="${caFile}" ;`,
    ],
    [
      "librdkafka's keys",
      'sasl.mechanisms=oauthbearer',
      'sasl.oauthbearer.method=oidc',
      ENDPOINT,
      'sasl.oauthbearer.client.id=app',
      'sasl.oauthbearer.client.secret=hunter2',
      'sasl.oauthbearer.scope=a b',
      'sasl.oauthbearer.extensions=logicalCluster=lkc-1, identityPoolId=pool-a=b,',
      `https.ca.location=${caFile}`,
    ],
  ])('reads %s', (_name, ...lines) => {
    const { settings, warnings } = read(...lines);
    expect(settings.sasl).toEqual({ ...oauth, urlEncode: false });
    expect(warnings).toEqual([]);
  });

  it('reads an audience and the wish to encode, and warns of an option without effect', () => {
    const { settings, warnings } = read(
      OAUTH,
      ENDPOINT,
      'sasl.oauthbearer.header.urlencode=true',
      `${MODULE} clientId=a clientSecret=b oauth.audience=kafka oauth.username.claim=name hunter2=x;`,
    );
    expect(settings.sasl).toMatchObject({ audience: 'kafka', urlEncode: true });
    expect(warnings).toEqual([
      expect.stringContaining('oauth.username.claim in sasl.jaas.config is not used'),
    ]);
  });

  it('reads offsetscope.yaml, with its secret from the environment', () => {
    vi.stubEnv('TEST_CLIENT_SECRET', 'hunter2');
    const sasl = {
      mechanism: 'oauthbearer',
      tokenEndpoint: URL,
      clientId: 'app',
      scope: ['a', 'b'],
      extensions,
      caFile,
    };
    expect(fromYaml({ ...sasl, clientSecret: { env: 'TEST_CLIENT_SECRET' } })).toEqual({
      ...oauth,
      urlEncode: true,
    });
    expect(() => fromYaml(sasl)).toThrow(/sasl\.clientSecret/);
    expect(() => fromYaml({ ...sasl, clientSecret: 'x', extensions: { auth: 'x' } })).toThrow(
      /sasl\.extensions/,
    );
    expect(() => fromYaml({ mechanism: 'GSSAPI' })).toThrow(/sasl\.mechanism.*OAUTHBEARER/);
  });
});

describe('AWS_MSK_IAM', () => {
  it.each([
    [
      {},
      IAM[0],
      `${IAM[1]};`,
      'sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler',
    ],
    [{ profile: 'prod' }, IAM[0], `${IAM[1]} awsProfileName="prod";`],
    [
      { roleArn: 'arn:aws:iam::111122223333:role/lag', roleSessionName: 's' },
      OAUTH,
      `${MODULE} awsRoleArn="arn:aws:iam::111122223333:role/lag" awsRoleSessionName="s";`,
      'sasl.login.callback.handler.class=shaded.software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler',
      'sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler',
    ],
  ])('reads %j', (sasl, ...lines) => {
    const { settings, warnings } = read(...lines);
    expect([settings.sasl, warnings]).toEqual([{ mechanism: 'AWS_MSK_IAM', ...sasl }, []]);
  });

  it('warns of an unquoted option that has no effect', () => {
    expect(read(IAM[0], `${IAM[1]} awsDebugCreds=true;`).warnings).toEqual([
      expect.stringMatching(/awsDebugCreds in/i),
    ]);
  });

  it.each([
    ['b-1.demo.abc123.c2.kafka.eu-west-1.amazonaws.com:9098', 'eu-west-1'],
    ['boot-ab12.c1.kafka-serverless.us-gov-west-1.amazonaws.com:9098', 'us-gov-west-1'],
    ['B-2.demo.abc.c3.kafka.cn-north-1.amazonaws.com.cn:9098', 'cn-north-1'],
    ['kafka.example:9098', 'ap-south-1'],
  ])('finds the region of %s', (address, region) => {
    vi.stubEnv('AWS_REGION', 'ap-south-1');
    expect(awsRegionOf({ mechanism: 'AWS_MSK_IAM' }, [address])).toBe(region);
    expect(awsRegionOf({ mechanism: 'AWS_MSK_IAM', region: 'us-east-2' }, [address])).toBe('us-east-2');
  });

  it('refuses settings with no region, or with both a profile and a role', () => {
    vi.stubEnv('AWS_REGION', '').stubEnv('AWS_DEFAULT_REGION', '');
    expect(() => fromYaml({ mechanism: 'AWS_MSK_IAM' })).toThrow('needs a region');
    expect(() => fromYaml({ mechanism: 'AWS_MSK_IAM', profile: 'a', roleArn: 'arn:b' })).toThrow(
      'source_profile',
    );
  });
});

const PROVIDERS = [
  'config.providers=env,file,Dir',
  'config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider',
  'config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider',
  'config.providers.Dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider',
];
const plain = (password: string) => [
  'sasl.mechanism=PLAIN',
  `sasl.jaas.config=a.PlainLoginModule required username="u" password="${password}";`,
];

it("takes secrets from Kafka's config providers", () => {
  vi.stubEnv('TEST_PASSWORD', 'red$&fox');
  for (const reference of [
    '${env:TEST_PASSWORD}',
    `\${file:${scratchFile('secrets.properties', 'kafkaPassword = red$&fox\n')}:kafkaPassword}`,
    `\${Dir:${dirname(scratchFile('password', 'red$&fox\n'))}:password}`,
  ]) {
    expect(read(...PROVIDERS, ...plain(reference)).settings.sasl).toMatchObject({ password: 'red$&fox' });
  }
});

it.each([
  ['needs a token endpoint', OAUTH, `${MODULE} clientId=a clientSecret=hunter2;`],
  ['needs a client secret', OAUTH, ENDPOINT, `${MODULE} clientId=hunter2;`],
  ['backslash', OAUTH, ENDPOINT, MODULE, 'clientId="a"', 'clientSecret="hunter2";'],
  ['must be an https://', OAUTH, 'sasl.oauthbearer.token.endpoint.url=file:///hunter2'],
  ['no password in it', OAUTH, 'sasl.oauthbearer.token.endpoint.url=https://a:hunter2@id.example/'],
  ['oauth.refresh.token is not supported', OAUTH, `${MODULE} oauth.refresh.token="hunter2";`],
  [
    'sasl.oauthbearer.assertion.file is not supported',
    OAUTH,
    ENDPOINT,
    'sasl.oauthbearer.assertion.file=a.jwt',
  ],
  [
    'sasl.oauthbearer.grant.type is not',
    OAUTH,
    ENDPOINT,
    'sasl.oauthbearer.grant.type=urn:ietf:params:oauth:grant-type:jwt-bearer',
  ],
  [
    'the class GcpLoginCallbackHandler needs Java',
    OAUTH,
    'sasl.login.callback.handler.class=a.GcpLoginCallbackHandler',
  ],
  [
    'Each SASL extension',
    OAUTH,
    ENDPOINT,
    `${MODULE} clientId=a clientSecret=b;`,
    'sasl.oauthbearer.extensions=hunter2',
  ],
  ['which takes OAuthBearerLoginModule', OAUTH, plain('hunter2')[1]!],
  [
    'awsRoleExternalId in sasl.jaas.config is not supported',
    IAM[0],
    `${IAM[1]} awsRoleArn="arn:a" awsRoleExternalId="hunter2";`,
  ],
  ['a profile or a role, not both', IAM[0], `${IAM[1]} awsRoleArn="arn:a" awsProfileName="b";`],
  ['does not declare', ...plain('${env:PATH}')],
  ['the environment variable TEST_UNSET, which is not set', ...PROVIDERS, ...plain('${env:TEST_UNSET}')],
  [
    'config provider vault, which is not supported',
    'config.providers=vault',
    'config.providers.vault.class=a.B',
    ...plain('${vault:a:b}'),
  ],
])('refuses with "%s", and quotes no secret', (reason, ...lines) => {
  expect(() => read(...lines)).toThrow(reason);
  expect(() => read(...lines)).not.toThrow('hunter2');
});
