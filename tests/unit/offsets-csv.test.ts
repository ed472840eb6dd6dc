import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseInstant } from '@/lib/text/instant';
import { formatOffsetsCsv, nearlyFor, parseOffsetsFile, rowsFor } from '@/lib/resets/csv/offsets-csv';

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

  test('comes back as it was written, whatever the group is called', () => {
    const row = fc.record({
      topic: fc.stringMatching(/^[a-z][\w.-]{0,9}$/),
      partition: fc.nat(),
      offset: fc.bigInt(0n, 2n ** 63n - 1n),
    });
    const group = fc.oneof(
      fc.string({ minLength: 1 }).filter((id) => id.trim() !== ''),
      fc.constantFrom('Error: x', '#a', 'a;1;b', 'a 1 b', '7'),
    );
    fc.assert(
      fc.property(
        fc.uniqueArray(row, { minLength: 1, selector: ({ topic }) => topic }),
        fc.option(group, { nil: undefined }),
        (rows, id) => {
          expect(read(formatOffsetsCsv(rows, id), id)).toEqual(rows.map((each) => ({ ...each })));
        },
      ),
      { seed: 3, numRuns: 500 },
    );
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
