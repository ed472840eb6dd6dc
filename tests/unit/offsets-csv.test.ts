import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseInstant } from '@/lib/text/instant';
import { decodeText } from '@/lib/text/decode';
import { formatOffsetsCsv, formatSingleGroupCsv } from '@/lib/resets/csv/format';
import { nearlyFor, parseOffsetsFile, rowsFor } from '@/lib/resets/csv/offsets-csv';
import { backupOf } from '@/lib/resets/csv/backup';
import { aGroup, aSnapshot } from '../support/snapshots';

const read = (text: string, group = 'billing') =>
  rowsFor(parseOffsetsFile(text), group).map(({ topic, partition, offset }) => ({
    topic,
    partition,
    offset,
  }));

describe('a file of offsets', () => {
  test.each([
    'orders,1,80\norders,0,1200\n\n',
    '\uFEFFTopic;Partition;Offset\r\n"orders";"1";"80"\r\n;;\r\norders;0;1 200\r\n',
    'sep=;\nBackup of 4 March;;\n\noffset;topic;partition;note\n80;orders;1;x\n1200.0;orders;0;\n',
    '\nWarn: Partition 2 from topic orders is empty. Falling back to latest known offset.\norders\t1\t80\norders\t0\t1200',
    'billing,orders,1,80\naudit,orders,1,5\nbilling,orders,0,1200\nbilling,orders,0,1200\n',
    'GROUP    TOPIC   PARTITION  NEW-OFFSET\nbilling  orders  1          80\nbilling  orders  0          1200\n',
    ',orders, 1, 80,\r,orders, 0, 1200,\r',
  ])('%j reads as the clean one', (text) => {
    expect(read(text)).toEqual([
      { topic: 'orders', partition: 1, offset: 80n },
      { topic: 'orders', partition: 0, offset: 1200n },
    ]);
  });

  test.each([
    ['Warn: x\norders,0,1\n\norders,0,2', 'Line 4: orders-0 is 2 here, but 1 on line 2.'],
    ['orders,0,-1', 'Line 1: the offset "-1" is negative.'],
    ['orders;0;1,2E+15', 'Line 1: the offset "1,2E+15" has been rounded'],
    ['orders;0;1.200', 'Line 1: the offset "1.200" is not a whole number'],
    ['orders,0,9223372036854775808', 'larger than Kafka allows'],
    ['orders,0\norders,1,5', 'Line 1: expected topic,partition,offset'],
    ['orders,1,5\norders,0,1,200', 'Line 2: some rows name a group'],
    ['topic,partition,offset\norders,0,1,200', 'Line 2: there are more values'],
    ['orders,1,5\n"orders,0,1', 'not valid CSV'],
    ['audit,orders,0,1', 'no row for billing, only for audit'],
    ["\nError: Assignments can only be reset if the group 'billing' is inactive", 'The export had failed'],
  ])('%j is refused', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test('shows the rows of a group that is spelled almost alike', () => {
    const file = parseOffsetsFile('billing,orders,0,1\nBilling,orders,1,2\naudit,orders,1,2');
    expect(nearlyFor(file, 'billing')).toMatchObject([{ line: 2 }]);
  });
});

describe("a spreadsheet's error", () => {
  const ERRORS =
    '#N/A #REF! #VALUE! #DIV/0! #NAME? #SPILL! #GETTING_DATA #NV #WERT! #ÜBERLAUF! #¡REF! #¿NOMBRE? #N/D #Н/Д #ЗНАЧ! #HIÁNYZIK #NENÍ_K_DISPOZICI #ΔΙΑΙΡ./0! #名前? Err:502';

  test.each(ERRORS.split(' '))('%s is refused with its line, wherever it stands', (error) => {
    const damaged = [
      'E,E,E',
      '"E","E","E"',
      'E,,',
      'E',
      'E,1,5',
      'orders,E,5',
      'orders,1,E',
      'E,orders,1,5',
      'E,orders,1,E',
      '"#a",orders,1,E',
    ];
    for (const separator of [',', ';', '\t']) {
      for (const row of damaged) {
        const [bad, good] = [row.replaceAll('E', error), 'orders,0,1'].map((line) =>
          line.replaceAll(',', separator),
        );
        expect(() => read(`${good}\n${bad}\n`)).toThrow(`Line 2: ${error} is a spreadsheet's error`);
        expect(() => read(`${bad}\n${good}\n`)).toThrow(`Line 1: ${error} is a spreadsheet's error`);
      }
    }
    expect(() => read(`orders 0 1\n${error} ${error} ${error}`)).toThrow(`Line 2: ${error} is a`);
  });

  test('a row of hashes from narrow columns is refused', () => {
    expect(() => read('orders\t0\t1\n####\t##\t####')).toThrow('Line 2: the partition "##"');
  });

  test.each([
    '# A comment, with commas, #1\n########\n#TODO check this\n#TOPIC,PARTITION,OFFSET\norders,0,1',
    '#TYPE System.Management.Automation.PSCustomObject\n"topic","partition","offset"\n"orders","0","1"',
    'note,topic,partition,offset\n#N/A,orders,0,1',
  ])('is not seen in %j', (text) => {
    expect(read(text)).toEqual([{ topic: 'orders', partition: 0, offset: 1n }]);
  });
});

describe('an export', () => {
  const commits = [
    { topic: 'orders', partition: 0, offset: 700n, metadata: 'AgAA==' },
    { topic: 'orders', partition: 1, offset: 80n, metadata: '' },
    { topic: 'orders', partition: 2, offset: null, metadata: '' },
  ];
  const metadataOf = (text: string) =>
    rowsFor(parseOffsetsFile(text), 'billing').map(({ metadata }) => metadata);
  const backup = formatSingleGroupCsv(commits, 'billing');

  test('has three columns unless there is metadata', () => {
    expect(formatSingleGroupCsv(commits.slice(1), 'billing')).toBe('orders,1,80\n');
    expect(metadataOf('orders,1,80\n')).toEqual([undefined]);
    expect(backup).toBe(
      'billing,orders,0,700\noffsetscope-metadata:billing:AgAA%3D%3D,orders,0,700\nbilling,orders,1,80\n',
    );
  });

  test('keeps its metadata when sorted, but not for an offset that was edited', () => {
    expect(metadataOf(backup.split('\n').reverse().join('\n'))).toEqual(['', 'AgAA==']);
    expect(metadataOf(backup.replace('700', '5'))).toEqual(['', '']);
    expect([...parseOffsetsFile(backup).groups.keys()]).toEqual(['billing']);
  });

  test('is refused when its metadata is damaged or contradicts itself', () => {
    expect(() => read(backup.replace('%3D,', '%3,'))).toThrow('Line 2: its percent-encoded text is damaged');
    expect(() => read(backup + backup.replace('AgAA', 'BgAA'))).toThrow(
      'Line 5: orders-0 has other metadata',
    );
  });

  test.each(["'=1+1", '=1+1', '#N/A', 'a%20b', String.raw`a\u001b`, 'a\u001b[31m'])(
    "by Kafka's tool of the group %j is taken literally",
    (group) => {
      expect(read(`"${group}",orders,0,1\n`, group)).toHaveLength(1);
    },
  );

  test('holds the longest id and metadata that Kafka takes', () => {
    const long = '\0'.repeat(32_767);
    const csv = formatOffsetsCsv([{ ...commits[0]!, metadata: long }], long);
    expect(rowsFor(parseOffsetsFile(csv), long)[0]?.metadata).toBe(long);
  });

  test('reads back as it was, and holds no formula or control character', () => {
    const awkward = fc.constantFrom(
      ...'=+-@#"\',;|\t\r\n\0 17a%:\u001b\u009b\u202e\u2028\ufeff\u00a0＝é😀',
      ...['#N/A', '#NV', 'Err:502', 'Error: ', 'sep=;', '```', 'topic', 'partition', ';1;', ' 1 ', ',1,1'],
      ...['offsetscope-id:', 'offsetscope-metadata:'],
    );
    const text = fc.oneof(fc.string({ unit: awkward, maxLength: 5 }), fc.string({ unit: 'binary' }));
    const commit = fc.record({
      topic: fc.oneof(fc.stringMatching(/^[\w.][\w.-]{0,9}$/), fc.constant('7'), text),
      partition: fc.nat(),
      offset: fc.bigInt(0n, 2n ** 63n - 1n),
      metadata: fc.oneof(fc.constant(''), text),
    });
    const commitsOfGroup = fc.uniqueArray(commit, { minLength: 1, maxLength: 3, selector: (c) => c.topic });
    const groups = fc.oneof(
      fc.tuple(fc.tuple(fc.constant(undefined), commitsOfGroup)),
      fc.uniqueArray(fc.tuple(text, commitsOfGroup), { minLength: 1, maxLength: 2, selector: ([id]) => id }),
    );
    fc.assert(
      fc.property(groups, (written) => {
        const csv = written.map(([id, rows]) => formatOffsetsCsv(rows, id)).join('');
        const file = parseOffsetsFile(csv);
        expect(file.groups.size).toBe(written.length);
        for (const [id, rows] of written) {
          const back = rowsFor(file, id ?? 'any').map((row) => ({ metadata: '', ...row }));
          expect(back).toMatchObject(rows.map((row) => ({ ...row })));
        }
        expect(csv.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028]/u);
        // Kafka allows a topic such as -a, which can call no function.
        expect(csv).not.toMatch(/(?:^|[,;])[" ]*(?:[=+@]|-(?![\w.-]*,\d+,\d+$))/m);
      }),
      { seed: 3, numRuns: 600 },
    );
  });
});

test.each(['utf8', 'utf16le', 'utf16be'])('a file in %s with a byte order mark is read', (encoding) => {
  const bytes = Buffer.from('\uFEFFzählung,orders,0,1\r\n', encoding === 'utf8' ? 'utf8' : 'utf16le');
  const text = decodeText(encoding === 'utf16be' ? bytes.swap16() : bytes);
  expect(read(text, 'zählung')).toEqual([{ topic: 'orders', partition: 0, offset: 1n }]);
});

describe("a group's backup", () => {
  const problem = { code: 'timed-out', message: 'No answer.' } as const;
  const backup = (rest = {}, problems: (typeof problem)[] = [], id = 'billing') =>
    backupOf(
      aSnapshot([], [aGroup('billing', { orders: [5, null, 9], audit: [0] }, rest)], { problems }),
      id,
    );

  test('holds the commits, in order, and nothing for a partition without one', () => {
    expect(backup()).toBe('audit,0,0\norders,0,5\norders,2,9\n');
  });

  test('is refused unless every commit was read', () => {
    const unreadCommits = [{ topic: 'orders', partition: 1, problem }];
    expect(() => backup({ unreadCommits })).toThrow('Cannot read the commits on orders-1. No answer.');
    expect(() => backup({ problem })).toThrow('Cannot read the commits of billing');
    expect(() => backup({}, [problem], 'other')).toThrow('Cannot read the commits of other');
    expect(() => backup({}, [], 'other')).toThrow('does not exist');
    expect(() => backup({ commits: [] })).toThrow('no commit to export');
  });
});

describe('a time', () => {
  test.each([
    '2025-03-04T09:00:00.000',
    '2025-03-04T09:00:00.000Z',
    '2025-03-04T17:00:00.000+08',
    '2025-03-04T17:00:00.000+0800',
    '2025-03-04T03:30:00-05:30',
    '2025/03/04 9:00 utc',
    '1741078800',
    1741078800000,
  ])('%s is nine in the morning, UTC', (text) => {
    expect(parseInstant(text)).toBe(1741078800000);
  });

  test.each(['04/03/2025 09:00', '2025-02-30T09:00:00.000', '09:00', '2025', '2025-03-04 09:00 CET', ''])(
    '%j is refused',
    (text) => {
      expect(() => parseInstant(text)).toThrow('is not a time');
    },
  );

  test('before 1970 never becomes one of the sentinels of ListOffsets', () => {
    expect(parseInstant('1969-12-31T23:59:59.999')).toBe(0);
  });
});
