import { defineConfig } from 'vitest/config';

/** Apart from the rest, since these need programs that only PyPI has. */
export default defineConfig({ test: { include: ['test/interop/*.test.ts'], testTimeout: 180_000 } });
