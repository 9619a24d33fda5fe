import { readFileSync } from 'node:fs';

/** The page of recipes, pointed at a service of the test's own. */
export function recipes(url) {
  return readFileSync('docs/consumers.md', 'utf8').replaceAll('https://threats.example.org', url);
}

export function section(heading, url) {
  return recipes(url).split(`\n### ${heading}\n`)[1].split('\n##')[0];
}

/** A section's first example in that language. */
export function recipe(heading, language, url) {
  return section(heading, url).split(`\`\`\`${language}\n`)[1].split('```')[0];
}
