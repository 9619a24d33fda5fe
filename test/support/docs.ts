import { readFileSync } from 'node:fs';

/** A recipe from the docs, pointed at a service of the test's own. */
export function recipe(heading, language, url) {
  const section = readFileSync('docs/consumers.md', 'utf8').split(`\n### ${heading}\n`)[1];
  return section.split(`\`\`\`${language}\n`)[1].split('```')[0].replaceAll('https://threats.example.org', url);
}
