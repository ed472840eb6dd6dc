import { z } from 'zod';

/** What can be done with a cluster, whoever asks. Code tests for one of these, and not for where a scan came from. */
export const capabilitiesSchema = z.object({
  watch: z.boolean().describe('Its numbers move from scan to scan, so it has history, alerts and metrics'),
  askBrokers: z
    .boolean()
    .describe('It can be asked for more than a scan holds: records, sizes, a test of the connection'),
  reset: z.boolean().describe('Resets are audited, and can be applied if `allowWrites` is set'),
  annotate: z.boolean().describe('Profiles and silences can be saved'),
});
export type Capabilities = z.output<typeof capabilitiesSchema>;

export const WHEN_CONNECTED: Capabilities = {
  watch: true,
  askBrokers: true,
  reset: true,
  annotate: true,
};

/** A snapshot file or pasted text gives one scan, and nothing else. */
export const WHEN_RECORDED: Capabilities = {
  watch: false,
  askBrokers: false,
  reset: false,
  annotate: false,
};
