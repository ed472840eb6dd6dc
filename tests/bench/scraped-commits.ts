// Compares offsetscope's scrape with kminion's, which has the lag of each partition and the commits' sum for each topic.

const DIFFERENCES_SHOWN = 5;

/** One family's values, by `group topic partition`. The benchmark's names need no escapes. */
function valuesOf(scrape: string, family: string, labels: readonly string[]): Map<string, number> {
  const patterns = labels.map((label) => new RegExp(`[{,]${label}="([^"]*)"`));
  const values = new Map<string, number>();
  for (const [, text = '', value] of scrape.matchAll(new RegExp(`^${family}(\\{.*\\}) (\\S+)$`, 'gm')))
    values.set(patterns.map((pattern) => pattern.exec(text)?.[1]).join(' '), Number(value));
  return values;
}

function* differences(
  what: string,
  ours: Map<string, number>,
  theirs: Map<string, number>,
): Iterable<string> {
  for (const key of new Set([...ours.keys(), ...theirs.keys()])) {
    const [our, their] = [ours.get(key) ?? 'missing', theirs.get(key) ?? 'missing'];
    if (our !== their) yield `${key}: ${what} is ${our}, and ${their} in kminion`;
  }
}

/** Throws unless both have exactly the seeded number of commits, with the same lags and sums. */
export function assertSameScrapes(ours: string, kminions: string, seeded: number): void {
  const lags = valuesOf(ours, 'kafka_consumergroup_lag', ['consumergroup', 'topic', 'partition']);
  // kminion shows a commit beyond the end as no lag.
  for (const [key, lag] of lags) lags.set(key, Math.max(lag, 0));
  const found = [
    ...(lags.size === seeded ? [] : [`of ${seeded} commits, offsetscope exported ${lags.size}`]),
    ...differences(
      'the lag',
      lags,
      valuesOf(kminions, 'kminion_kafka_consumer_group_topic_partition_lag', [
        'group_id',
        'topic_name',
        'partition_id',
      ]),
    ),
    ...differences(
      'the sum of the commits',
      valuesOf(ours, 'kafka_consumergroup_current_offset_sum', ['consumergroup', 'topic']),
      valuesOf(kminions, 'kminion_kafka_consumer_group_topic_offset_sum', ['group_id', 'topic_name']),
    ),
  ];
  if (found.length > 0)
    throw new Error(`offsetscope and kminion disagree:\n${found.slice(0, DIFFERENCES_SHOWN).join('\n')}`);
}
