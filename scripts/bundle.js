// Joins the command line's modules into a few files. Node takes longer to find and load 800 small modules than most
// commands take to run, and every worker thread loads them again.
import { readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

/** These two come as hundreds of modules each. Every other package is loaded from node_modules as usual. */
const INCLUDED = { kysely: 'LICENSE', '@sinclair/typebox': 'license' };
/** @type {{ dependencies: Record<string, string> }} */
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

buildSync({
  entryPoints: {
    main: 'dist/cli/main.js',
    'task-worker': 'dist/jobs/task-worker.js',
    'resolver-worker': 'dist/dns/resolver/resolver-worker.js',
    'history-worker': 'dist/serve/filter/history-worker.js',
    converter: 'dist/formats/rich/converter.js',
  },
  // Two folders deep, like the module that finds the package's root.
  outdir: 'dist/bundle',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  external: Object.keys(dependencies).filter((name) => !(name in INCLUDED)),
  logLevel: 'warning',
});

const licences = Object.entries(INCLUDED).map(
  ([name, file]) => `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`,
);
writeFileSync('dist/bundle/LICENSES.txt', licences.join('\n\n'));
