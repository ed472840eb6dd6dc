import {
  PASSWORD_MECHANISMS,
  type MskIamSasl,
  type PasswordSasl,
  type Sasl,
} from '@/lib/kafka/cluster-client';
import { PROFILE_AND_ROLE } from '@/lib/kafka/sasl/msk-iam';
import { className, shown } from './file';
import { Login } from './login';
import { readOAuth } from './oauth';
import type { PropertyFile } from './property-file';

const SUPPORTED =
  'offsetscope signs in with PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, AWS_MSK_IAM or a client certificate.';

const LOGIN_MODULES: Record<Sasl['mechanism'], readonly string[]> = {
  PLAIN: ['PlainLoginModule', 'ScramLoginModule'],
  'SCRAM-SHA-256': ['ScramLoginModule', 'PlainLoginModule'],
  'SCRAM-SHA-512': ['ScramLoginModule', 'PlainLoginModule'],
  OAUTHBEARER: ['OAuthBearerLoginModule'],
  AWS_MSK_IAM: ['IAMLoginModule'],
};
const MECHANISMS = [...PASSWORD_MECHANISMS, 'OAUTHBEARER', 'AWS_MSK_IAM'] as const;

const HANDLER_KEYS = ['sasl.login.callback.handler.class', 'sasl.client.callback.handler.class'];
const CLASS_KEYS = [
  ...HANDLER_KEYS,
  'sasl.oauthbearer.jwt.retriever.class',
  'sasl.oauthbearer.jwt.validator.class',
];
const IAM_HANDLERS = ['IAMClientCallbackHandler', 'IAMOAuthBearerLoginCallbackHandler'];
/** Java classes whose work is done here. Any other would sign in in a way of its own. */
const KNOWN_CLASSES = [
  ...IAM_HANDLERS,
  'OAuthBearerLoginCallbackHandler',
  'JaasClientOauthLoginCallbackHandler',
  'DefaultJwtRetriever',
  'ClientCredentialsJwtRetriever',
  'DefaultJwtValidator',
  'ClientJwtValidator',
];

/** Going on without these would sign in as someone else. */
const UNUSABLE_AWS_OPTIONS = [
  'awsRoleAccessKeyId',
  'awsRoleSecretAccessKey',
  'awsRoleSessionToken',
  'awsRoleExternalId',
];
/** Only options of this shape are repeated in warnings: a stray word may be part of a password. */
const KNOWN_OPTION = /^(?:aws[a-z]{1,30}|(?:oauth|ssl)(?:\.[a-z]+)+)$/;

function readPassword(file: PropertyFile, login: Login, mechanism: PasswordSasl['mechanism']): PasswordSasl {
  if (login.get('tokenauth')?.toLowerCase() === 'true')
    throw file.failure(`Delegation tokens (tokenauth in sasl.jaas.config) are not supported. ${SUPPORTED}`);
  const [username, password] = ['username', 'password'].map((name) =>
    login.module === undefined ? file.get(`sasl.${name}`) : login.get(name),
  );
  if (username && password) return { mechanism, username, password };
  const missing = username ? 'password' : 'username';
  throw file.failure(`SASL needs a ${missing}: give ${missing}="…" in sasl.jaas.config, or sasl.${missing}.`);
}

function readMskIam(login: Login): MskIamSasl {
  const unusable = UNUSABLE_AWS_OPTIONS.find((option) => login.get(option));
  if (unusable) {
    throw login.failure(
      `${unusable} in sasl.jaas.config is not supported. Put the role, with its keys or external_id, in an AWS profile, and name that in awsProfileName.`,
    );
  }
  const [profile, roleArn] = [login.get('awsProfileName'), login.get('awsRoleArn')];
  if (profile && roleArn) throw login.failure(`${PROFILE_AND_ROLE}.`);
  return { mechanism: 'AWS_MSK_IAM', profile, roleArn, roleSessionName: login.get('awsRoleSessionName') };
}

function readClasses(file: PropertyFile): string[] {
  return CLASS_KEYS.flatMap((key) => {
    const name = className(file.get(key) ?? '');
    if (name === '' || KNOWN_CLASSES.includes(name)) return name;
    throw file.failure(`${key} is not supported: the class ${shown(name)} needs Java. ${SUPPORTED}`);
  });
}

function readMechanism(file: PropertyFile): Sasl['mechanism'] {
  const name = file.get('sasl.mechanism', 'sasl.mechanisms')?.toUpperCase();
  if (name === undefined)
    throw file.failure(`sasl.mechanism is missing, which to Kafka means GSSAPI. ${SUPPORTED}`);
  const mechanism = MECHANISMS.find((known) => known === name);
  if (mechanism) return mechanism;
  const kerberos = name === 'GSSAPI' ? ' For a Kerberos cluster, ask for a listener with one of those.' : '';
  throw file.failure(`The sasl.mechanism ${shown(name)} is not supported. ${SUPPORTED}${kerberos}`);
}

export function readSasl(file: PropertyFile): { sasl: Sasl; unusedOptions: string[] } {
  const mechanism = readMechanism(file);
  const login = new Login(file);
  const modules = LOGIN_MODULES[mechanism];
  if (login.module !== undefined && !modules.includes(login.module)) {
    throw file.failure(
      `The login module ${shown(login.module)} in sasl.jaas.config is not supported with ${mechanism}, which takes ${modules[0]}.`,
    );
  }
  let sasl: Sasl;
  if (mechanism === 'OAUTHBEARER' || mechanism === 'AWS_MSK_IAM') {
    const hasIamHandler = readClasses(file).some((name) => IAM_HANDLERS.includes(name));
    sasl = mechanism === 'AWS_MSK_IAM' || hasIamHandler ? readMskIam(login) : readOAuth(file, login);
  } else {
    sasl = readPassword(file, login, mechanism);
  }
  return { sasl, unusedOptions: login.unusedNames.filter((name) => KNOWN_OPTION.test(name)) };
}
