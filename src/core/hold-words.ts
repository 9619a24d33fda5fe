import type { Hold } from './hold.js';
import { isSoft } from './hold.js';
import { coversOf } from './kinds/index.js';

export function describeHold(value: string, { reason, because, rank }: Hold): string {
  if (reason === 'own page') return `probably one of the own pages of ${because}, which is protected`;
  if (reason === 'doubtful page')
    return `on ${because}, which is protected, and nothing shows that a user put it there`;
  if (reason === 'shared address')
    return 'an address of a CDN, public resolver, search engine, sinkhole or parking service';
  const relation = coversOf(value).includes(because) ? 'part of' : 'a parent of';
  if (rank) {
    const place = `in the top ${rank.toLocaleString('en-US')} sites`;
    return value === because ? place : `${relation} ${because}, which is ${place}`;
  }
  if (reason === 'sensor limit') return 'the sensor exceeded its hourly limit of new listings';
  if (reason === 'popular site') return `a host of the popular site ${because}`;
  if (reason === 'institution') return `under ${because}, which is for schools or governments`;
  if (reason === 'embedded site') return `part of ${because}, which many sites embed`;
  const state = reason === 'allowed' ? 'allowed' : 'protected';
  if (value === because) return reason === 'allowed' ? 'allowed' : 'a protected name';
  return `${relation} ${because}, which is ${state}`;
}

export function whatWouldList(hold: Hold): string {
  if (hold.reason === 'allowed') return `removing the allow for ${hold.because}`;
  if (hold.reason === 'shared address') return 'nothing, while the address is protected';
  return isSoft(hold) ? 'reports from two independent owners, or a release' : 'a release';
}
