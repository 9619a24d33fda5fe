/** Small MISP and STIX documents for the readers' tests. */

export const A = 'a.bad.test';
export const B = 'b.bad.test';

export const json = (value) => JSON.stringify(value, null, 1);
export const jsonLines = (...values) => values.map((value) => JSON.stringify(value)).join('\n');

export const tags = (...names) => ({ Tag: names.map((name) => ({ name })) });
export const attribute = (value, more = {}) => ({ type: 'domain', value, to_ids: true, ...more });
export const event = (attributes, more = {}) => ({ Event: { Attribute: attributes, ...more } });

export const indicator = (name, more = {}) => ({
  type: 'indicator',
  id: `indicator--${name}`,
  created: '2024-01-01T00:00:00.000Z',
  pattern: `[domain-name:value = '${name}']`,
  ...more,
});
export const bundle = (...objects) => ({ type: 'bundle', id: 'bundle--1', objects });
