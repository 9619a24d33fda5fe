/** What an import would do with one name or address, and how the command line and the console say it. */
export const IMPORT_OUTCOMES: Record<string, string> = {
  published: 'listed',
  internal: 'listed for the internal audience',
  known: 'listed already',
  held: 'held',
  review: 'sent to review',
  weak: 'too weak to list',
  ended: 'taken off',
  address: 'stored as an address',
};
