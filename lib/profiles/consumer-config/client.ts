import type { Client, CommitStyle } from '@/lib/model/profile';
import { badPaste } from './documents';
import { UNRESOLVED, type Found, type Lookup } from './lookup';

const ONLY_LIBRDKAFKA =
  /^(saslmechanisms|saslusername|saslpassword|ssl(ca|key|certificate)location|enableautooffsetstore|enablepartitioneof|metadatabrokerlist|queued(min|max)messages\w*|statisticsintervalms|fetchwaitmaxms|topicmetadatarefreshintervalms)$/;
const ONLY_JAVA = /(deserializer|sasljaasconfig|ssltruststore\w+|maxpollrecords|fetchmaxwaitms)$/;

/** Null when the settings fit both Java and librdkafka, or have signs of each. */
export function clientOf(lookup: Lookup, policy: Found, isDictionary: boolean): Client | null {
  if (lookup.hasKey(/^(config|spec)?connectorclass$|consumeroverride/)) return 'connect';
  if (lookup.hasKey(/(^|kafka|streams|properties)(applicationid|processingguarantee)$/)) return 'streams';
  if (lookup.hasKey(/springkafka/)) return 'spring';
  const spelling = typeof policy === 'string' ? policy : '';
  const librdkafka =
    lookup.hasKey(ONLY_LIBRDKAFKA) || /^(smallest|largest|beginning|end|error)$/i.test(spelling);
  const java = lookup.hasKey(ONLY_JAVA) || /^(none|by_duration)/i.test(spelling);
  if (librdkafka !== java) return java ? 'java' : 'librdkafka';
  return isDictionary && !java ? 'librdkafka' : null;
}

function flag(lookup: Lookup, name: string): boolean | typeof UNRESOLVED | undefined {
  const value = lookup.find(name);
  if (typeof value !== 'string') return value;
  if (/^(true|on|yes|1)$/i.test(value)) return true;
  if (/^(false|off|no|0)$/i.test(value)) return false;
  throw badPaste(`${name} is neither true nor false.`);
}

/** Null where only the program's code can tell. */
export function commitStyleOf(lookup: Lookup, client: Client | null): CommitStyle | null {
  if (client === 'connect') return 'after-processing';
  if (client === 'streams') {
    const guarantee = lookup.find('processing.guarantee') ?? '';
    if (guarantee === UNRESOLVED) return null;
    return /^exactly.once/i.test(guarantee) ? 'transactional' : 'after-processing';
  }
  // Spring turns auto-commit off unless it is set, and commits after the listener returns.
  const auto = flag(lookup, 'enable.auto.commit') ?? client !== 'spring';
  if (auto === UNRESOLVED) return null;
  if (auto) return flag(lookup, 'enable.auto.offset.store') === false ? 'after-processing' : 'auto';
  if (client === 'spring') {
    return lookup.hasKey(/springkafkaproducertransactionidprefix$/) ? 'transactional' : 'after-processing';
  }
  lookup.notes.push(
    'Auto-commit is off, so only the program can tell when it commits. Choose that yourself.',
  );
  return null;
}
