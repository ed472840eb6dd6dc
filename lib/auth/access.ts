import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { userInfo } from 'node:os';
import type { Session } from '@/lib/api/session';
import type { ServerConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';

const SHORTEST_TOKEN = 16;

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

function isLoopback(host: string): boolean {
  return host === 'localhost' || loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');
}

/** The account that runs this process. */
export function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run as an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}

/** A proxy in front, which `publicUrl` declares, opens even a loopback address to others. */
function isReachedByOthers({ host, publicUrl }: ServerConfig): boolean {
  const publicHost = publicUrl && new URL(publicUrl).hostname.replace(/^\[|\]$/g, '');
  return !isLoopback(host) || (!!publicHost && !isLoopback(publicHost));
}

export function assertSafeToListen(server: ServerConfig): void {
  if (server.operatorToken !== undefined && server.operatorToken.length < SHORTEST_TOKEN) {
    throw new Failure(
      'bad-input',
      'bad-config',
      `server.operatorToken needs ${SHORTEST_TOKEN} characters or more.`,
    );
  }
  if (!isReachedByOthers(server) || server.operatorToken || server.allowAnonymousReaders) return;
  throw new Failure(
    'bad-input',
    'sign-in-required',
    `Refusing to serve ${server.publicUrl ?? server.host} without sign-in. Add --operator-token to get a ` +
      'sign-in link, or --allow-anonymous-readers to let anyone who can reach it read, but never write.',
  );
}

export function isOperatorToken({ operatorToken }: ServerConfig, token: string | undefined): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return !!operatorToken && !!token && timingSafeEqual(digest(operatorToken), digest(token));
}

export function identify(server: ServerConfig, token: string | undefined): Session {
  const everything = { canRead: true, canSeeRecords: true, canOperate: true };
  if (isOperatorToken(server, token)) return { user: 'operator (token)', ...everything };
  if (!server.operatorToken && !isReachedByOthers(server)) return { user: localUser(), ...everything };
  return { user: null, canRead: server.allowAnonymousReaders, canSeeRecords: false, canOperate: false };
}
