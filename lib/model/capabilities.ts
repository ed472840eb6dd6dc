import { z } from 'zod';

/** What can be done with a cluster, whoever asks. Code tests for one of these, and not for where a scan came from. */
export const capabilitiesSchema = z.object({
  watch: z.boolean().describe('Its numbers move from scan to scan, so it has history, alerts and metrics'),
  askBrokers: z
    .boolean()
    .describe('It can be asked for more than a scan holds: records, sizes, a test of the connection'),
  planResets: z
    .boolean()
    .describe('A reset can be planned and audited. `allowWrites` says if it can be applied'),
  annotate: z.boolean().describe('Profiles and silences can be saved'),
});
export type Capabilities = z.output<typeof capabilitiesSchema>;

export const WHEN_CONNECTED: Capabilities = {
  watch: true,
  askBrokers: true,
  planResets: true,
  annotate: true,
};

/** A snapshot file or pasted text gives one scan, and nothing else. */
export const WHEN_RECORDED: Capabilities = {
  watch: false,
  askBrokers: false,
  planResets: false,
  annotate: false,
};
