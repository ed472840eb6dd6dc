/** A line for each step, with the seconds since the start. Steps overlap, so nothing is redrawn. */
export function progress(step: string): void {
  console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${step}`);
}
