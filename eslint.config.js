import next from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const entryPoints = ['cli', 'server'];
const subjects = [
  'alerts',
  'auth',
  'doctor',
  'metrics',
  'monitor',
  'profiles',
  'recordings',
  'records',
  'resets',
  'runtime',
  'sources',
  'what-if',
];
const adapters = ['config', 'kafka', 'store'];
const serverSide = [...entryPoints, ...adapters, 'runtime'];

const kafkajs = { regex: '^kafkajs', message: 'Only lib/kafka imports kafkajs.' };
const nodeBuiltins = { regex: '^node:', message: 'This code also runs in the browser.' };

/** Imports point one way: entry points, subjects, adapters, the model. */
function layer(files, forbidden, ...others) {
  const upwards = {
    regex: `^@/lib/(${forbidden.join('|')})(/|$)`,
    message: 'That is a higher layer: see docs/architecture.md.',
  };
  return { files, rules: { 'no-restricted-imports': ['error', { patterns: [upwards, ...others] }] } };
}

const folders = (names) => names.map((name) => `lib/${name}/**`);

export default defineConfig(
  globalIgnores(['.next', '.cache', 'dist', 'test-results', 'playwright-report', 'next-env.d.ts']),
  // The rule that is off concerns React Compiler, which is not used.
  {
    files: ['app/**', 'components/**'],
    extends: [next],
    rules: { 'react-hooks/incompatible-library': 'off' },
  },
  typescript.configs.strict,
  {
    files: ['{app,components,dev,lib,scripts,tests/bench}/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    rules: { eqeqeq: 'error', '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  { files: ['tests/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  { files: folders(entryPoints), rules: { 'no-restricted-imports': ['error', { patterns: [kafkajs] }] } },
  layer(folders(subjects), entryPoints, kafkajs),
  layer(folders(adapters), entryPoints, kafkajs),
  layer(folders(['kafka']), [...entryPoints, ...subjects]),
  layer(folders(['api']), serverSide, kafkajs, nodeBuiltins),
  layer(folders(['model', 'text']), [...serverSide, 'api'], kafkajs, nodeBuiltins),
  {
    files: ['app/**', 'components/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `lib/(${serverSide.join('|')})(/|$)`,
              message: 'Pages reach the server through lib/api.',
            },
            kafkajs,
          ],
        },
      ],
    },
  },
);
