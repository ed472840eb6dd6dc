import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

export const API = {
  Fetch: 1,
  ListOffsets: 2,
  Metadata: 3,
  OffsetCommit: 8,
  OffsetFetch: 9,
  FindCoordinator: 10,
  ListGroups: 16,
  ApiVersions: 18,
};

export interface ProxyHooks {
  /** Holds the request, and those behind it, until it resolves. */
  beforeRequest?: (apiKey: number) => Promise<unknown> | undefined;
  /** Gets a response after its correlation id. Returns other bytes, or null to hang up instead. */
  onResponse?: (apiKey: number, body: Buffer) => Buffer | null;
}

async function* frames(socket: Socket) {
  let buffered = Buffer.alloc(0);
  for await (const chunk of socket) {
    buffered = Buffer.concat([buffered, chunk]);
    while (buffered.length >= 4 && buffered.length >= 4 + buffered.readInt32BE()) {
      const end = 4 + buffered.readInt32BE();
      yield buffered.subarray(4, end);
      buffered = buffered.subarray(end);
    }
  }
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

/** Stands before a real single broker for the running test, to watch requests and to cause what a broker cannot be made to. */
export async function startProxy(broker: string, hooks: ProxyHooks = {}) {
  const [host, port] = broker.split(':') as [string, string];
  const requests: { apiKey: number; version: number }[] = [];
  const sockets = new Set<Socket>();
  const advertised = (portNumber: number) =>
    Buffer.concat([Buffer.from(host), int32(portNumber)]).toString('latin1');

  const server = createServer((client) => {
    const upstream = connect(Number(port), host);
    const apiKeys: number[] = [];
    const hangUp = () => [client, upstream].forEach((socket) => socket.destroy());
    for (const socket of [client, upstream]) sockets.add(socket.setNoDelay().on('error', hangUp));

    const forward = async () => {
      for await (const frame of frames(client)) {
        const apiKey = frame.readInt16BE();
        requests.push({ apiKey, version: frame.readInt16BE(2) });
        apiKeys.push(apiKey);
        await hooks.beforeRequest?.(apiKey);
        upstream.write(Buffer.concat([int32(frame.length), frame]));
      }
    };
    const back = async () => {
      for await (const frame of frames(upstream)) {
        const text = frame
          .toString('latin1', 4)
          .replaceAll(advertised(Number(port)), () => advertised(ownPort));
        const [apiKey, real] = [apiKeys.shift()!, Buffer.from(text, 'latin1')];
        const body = hooks.onResponse ? hooks.onResponse(apiKey, real) : real;
        if (body === null) return;
        client.write(Buffer.concat([int32(body.length + 4), frame.subarray(0, 4), body]));
      }
    };
    for (const pump of [forward(), back()]) pump.then(hangUp, hangUp);
  });
  await once(server.listen(0, host), 'listening');
  const ownPort = (server.address() as AddressInfo).port;

  const dropConnections = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    dropConnections();
    server.close();
  });
  return { address: `${host}:${ownPort}`, requests, dropConnections };
}
