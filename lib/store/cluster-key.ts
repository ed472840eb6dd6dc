/**
 * What is stored about a cluster's groups is kept under Kafka's own id for it, because every cluster
 * given by flags is named `default`, and a configured one may be renamed.
 */
export function clusterKey(clusterId: string | null, clusterName: string): string {
  return clusterId ?? `name:${clusterName}`;
}
