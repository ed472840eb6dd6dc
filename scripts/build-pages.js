import { execaSync } from 'execa';

const { exitCode } = execaSync('next', ['build'], {
  preferLocal: true,
  stdio: 'inherit',
  reject: false,
  env: { NEXT_TELEMETRY_DISABLED: '1' },
});
process.exitCode = exitCode ?? 1;
