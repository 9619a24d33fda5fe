import type { VNode } from 'preact';
import type { ThreatContext } from '../../src/client/index.js';
import { Badge } from './basics.js';

export function hasContext({ families, tags, references }: ThreatContext): boolean {
  return families.length + tags.length + references.length > 0;
}

interface Props extends ThreatContext {
  /** Returns the URL that a family or a tag links to. Without this function, they are plain text. */
  linkTo?(field: 'family' | 'tag', value: string): string;
}

/** Shows families, tags and references as rows. The caller must put the rows inside a `dl` element. */
export function ContextRows({ families, tags, references, linkTo }: Props): VNode {
  const words = (field: 'family' | 'tag', values: string[]): VNode[] =>
    values.map((value) => <Badge key={value}>{linkTo ? <a href={linkTo(field, value)}>{value}</a> : value}</Badge>);
  const links = references.map((url) => (
    <a key={url} href={url} target="_blank" rel="noopener noreferrer nofollow">
      {url}
    </a>
  ));
  return (
    <>
      <Row label={families.length > 1 ? 'Families' : 'Family'} values={words('family', families)} />
      <Row label="Tags" values={words('tag', tags)} />
      <Row label="References" values={links} />
    </>
  );
}

function Row({ label, values }: { label: string; values: VNode[] }): VNode | null {
  if (values.length === 0) return null;
  return (
    <>
      <dt>{label}</dt>
      <dd class="values">{values}</dd>
    </>
  );
}
