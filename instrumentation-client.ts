import { config } from 'zod';

// Runs before any schema is built. zod would otherwise try `new Function`, which the CSP forbids and reports.
config({ jitless: true });
