/** @type {import('next').NextConfig} */
const config = {
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` covers the pages with the rest of the source; twice would only slow the demo's start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
