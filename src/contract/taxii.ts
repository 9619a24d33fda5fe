import { type Static, type TOptional, type TString, Type } from '@sinclair/typebox';

export const LARGEST_TAXII_PAGE: number = 1000;

function filter(description: string): TOptional<TString> {
  return Type.Optional(Type.String({ description: `${description}, separated by commas.` }));
}

export const TaxiiQuery = Type.Object({
  added_after: Type.Optional(Type.String({ description: "The last answer's `X-TAXII-Date-Added-Last`, or any time." })),
  next: Type.Optional(Type.String({ description: "The last page's `next`. It takes the place of `added_after`." })),
  limit: Type.Integer({
    minimum: 1,
    default: LARGEST_TAXII_PAGE,
    description: `Objects on a page. More than ${LARGEST_TAXII_PAGE} are never given.`,
  }),
  'match[id]': filter('Only these ids'),
  'match[type]': filter('Only these STIX types'),
  'match[version]': filter('Only these versions'),
  'match[spec_version]': filter('Only these versions of STIX'),
});
export type TaxiiQuery = Static<typeof TaxiiQuery>;
