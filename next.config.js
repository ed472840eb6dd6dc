/** @type {import('next').NextConfig} */
const config = {
  poweredByHeader: false,
  devIndicators: false,
  // lib/server/listener.ts compresses every answer.
  compress: false,
  images: { unoptimized: true },
  experimental: {
    // A server that only Prometheus asks would otherwise load every page.
    preloadEntriesOnStart: false,
    // Fewer, larger scripts: a browser opens six connections, and each further round waits for the server.
    turbopackChunking: { minChunkSize: 100_000, maxMergeChunkSize: 250_000 },
  },
  rewrites: async () => ({
    beforeFiles: [
      { source: '/sign-in', has: [{ type: 'query', key: 'token' }], destination: '/sign-in/link' },
    ],
  }),
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` covers the pages with the rest of the source; twice would only slow the demo's start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
