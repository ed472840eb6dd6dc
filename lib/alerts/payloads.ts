import type { Receiver } from '@/lib/config/alerts';
import type { Alert } from './alert';
import { printable } from '@/lib/text/escapes';
import { pageUrl } from '@/lib/text/links';
import { DAY_MS, isoTime } from '@/lib/text/time';
import { counted } from '@/lib/text/words';

const MOST_IN_A_SLACK_MESSAGE = 10;
const SLACK_TEXT_LIMIT = 3_000;
/** Alertmanager resolves an alert that is not renewed. A day keeps our own outage from reading as a recovery. */
const ALERTMANAGER_LEASE_MS = DAY_MS;

interface LinkedAlert extends Alert {
  link: string;
}

function webhook(alerts: readonly LinkedAlert[]): object {
  return {
    version: 1,
    alerts: alerts.map((alert) => ({ status: alert.clearedAt ? 'cleared' : 'open', ...alert })),
  };
}

function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function heading({ clearedAt, severity, label, cluster }: Alert): string {
  return `${clearedAt ? 'Cleared' : severity.toUpperCase()}: ${label} on ${cluster}`;
}

/** Group ids travel only as `plain_text`, where they can neither mention a channel nor forge a link. */
function slack(alerts: readonly LinkedAlert[]): object {
  const plain = (text: string): object => ({
    type: 'section',
    text: { type: 'plain_text', text: text.slice(0, SLACK_TEXT_LIMIT), emoji: false },
  });
  const shown = alerts.slice(0, MOST_IN_A_SLACK_MESSAGE);
  const blocks = shown.flatMap((alert) => [
    plain(
      `${heading(alert)}\n${printable(alert.clearedAt ? `It was: ${alert.message}` : `${alert.message} ${alert.detail}`)}`,
    ),
    {
      type: 'context',
      elements: [{ type: 'mrkdwn', text: `<${escapeForSlack(alert.link)}|Open in offsetscope>` }],
    },
  ]);
  const more = alerts.length - shown.length;
  return {
    text: escapeForSlack(shown.map(heading).join('; ')),
    blocks: more > 0 ? [...blocks, plain(`And ${counted(more, 'more alert')}.`)] : blocks,
  };
}

function alertmanager(alerts: readonly LinkedAlert[], now: number): object {
  return alerts.map((alert) => ({
    labels: {
      alertname: 'OffsetscopeFinding',
      cluster_name: alert.cluster,
      kind: alert.kind,
      severity: alert.severity,
      group: alert.group ?? undefined,
      owner: alert.owner ?? undefined,
      since: alert.since ?? undefined,
    },
    annotations: {
      summary: alert.message,
      description: alert.detail,
      runbook_url: alert.runbook ?? undefined,
    },
    startsAt: alert.openedAt,
    endsAt: alert.clearedAt ?? isoTime(now + ALERTMANAGER_LEASE_MS),
    generatorURL: alert.link,
  }));
}

/** The JSON that one request carries to a receiver of this type. */
export function payload(
  type: Receiver['type'],
  alerts: readonly Alert[],
  baseUrl: string,
  now: number,
): object {
  const linked = alerts.map((alert) => ({
    ...alert,
    link: baseUrl + pageUrl(alert.cluster, alert.group === null ? '/' : '/group', { id: alert.group }),
  }));
  return { webhook, slack, alertmanager }[type](linked, now);
}
