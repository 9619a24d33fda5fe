import { DEFAULT_POLICY, type Policy, type PolicyValues } from './policy.js';

export interface PolicyField {
  name: keyof PolicyValues;
  meaning: string;
  usual: number;
  /** If this is unset, the value is a number from 0 to 1. */
  isDuration?: true;
}

const LIFETIMES: Record<keyof Policy['lifetime'], string> = {
  phishing: 'how long phishing evidence lasts',
  malware: 'how long malware evidence lasts',
  botnet: 'how long botnet evidence lasts',
  exploit: 'how long exploit evidence lasts',
  crawler: 'how long crawler evidence lasts',
  compromised: 'how long evidence against a broken-into site lasts',
  link: 'how long a link between a domain and an address lasts',
  feed: "how long a feed's evidence outlasts its last good pull",
};

const { threshold, defaultConfidence, hintCeiling, trust, lifetime } = DEFAULT_POLICY;

export const POLICY_FIELDS: readonly PolicyField[] = [
  { name: 'threshold', meaning: 'the score at which a domain is listed', usual: threshold },
  { name: 'default-confidence', meaning: 'the confidence of an entry that states none', usual: defaultConfidence },
  { name: 'hint-ceiling', meaning: 'the most that a hint, and all hints together, may count', usual: hintCeiling },
  { name: 'trust-operator', meaning: "trust in the operator's imports, feeds and sensors", usual: trust.operator },
  {
    name: 'trust-member',
    meaning: "trust in members' sensors, and in feeds that anyone can post to",
    usual: trust.member,
  },
  ...(Object.keys(LIFETIMES) as (keyof typeof LIFETIMES)[]).map(
    (kind): PolicyField => ({
      name: `lifetime-${kind}`,
      meaning: LIFETIMES[kind],
      usual: lifetime[kind],
      isDuration: true,
    }),
  ),
];
