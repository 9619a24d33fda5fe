// Takes the names from third-party-web at build time, so that the package ships 50 KB and not the whole data set.
import { readFileSync, writeFileSync } from 'node:fs';
import { getDomain } from 'tldts';

const from = 'node_modules/third-party-web';
/** @type {{ domains: string[] }[]} */
const entities = JSON.parse(readFileSync(`${from}/dist/entities.json`, 'utf8'));
const sites = entities
  .flatMap((entity) => entity.domains)
  .map((name) => getDomain(name.replace(/^\*\./, ''), { allowPrivateDomains: true }))
  .filter((site) => site !== null);

writeFileSync(
  'src/core/known/third-party.generated.ts',
  `/*! Names from third-party-web.\n${readFileSync(`${from}/LICENSE`, 'utf8')}*/
export const THIRD_PARTY_SITES: string = ${JSON.stringify([...new Set(sites)].sort().join(' '))};\n`,
);
