import type { VNode } from 'preact';
import { Badge } from './basics.js';
import { Select } from './form.js';

export type Audience = 'public' | 'internal';

export function AudienceSelect({ label = 'Who may see it', value }: { label?: string; value?: Audience }): VNode {
  return <Select label={label} name="audience" value={value} options={{ public: 'Public', internal: 'Internal' }} />;
}

export function AudienceBadge({ audience }: { audience: Audience }): VNode {
  return <Badge tone={audience === 'internal' ? 'warn' : undefined}>{audience}</Badge>;
}
