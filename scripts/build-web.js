// Builds the dashboard into static files, with its one library inside.
import { copyFileSync, readFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

buildSync({
  entryPoints: [
    { in: 'web/main.tsx', out: 'app' },
    { in: 'web/app.css', out: 'app' },
  ],
  outdir: 'dist/web',
  tsconfig: 'web/tsconfig.json',
  bundle: true,
  minify: true,
  format: 'esm',
  footer: { js: `/*! Preact\n${readFileSync('node_modules/preact/LICENSE', 'utf8')}*/` },
});
for (const file of ['index.html', 'icon.svg']) copyFileSync(`web/${file}`, `dist/web/${file}`);
