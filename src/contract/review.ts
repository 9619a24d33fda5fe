/**
 * A large feed leaves thousands of names unlisted, and for nearly all of them it makes no difference what the operator
 * decides. These are the cases in which it does, and in which a name therefore waits for review.
 */
export const REVIEW_CAUSES = ['asked', 'sensor', 'visitor', 'disagreement'] as const;
export type ReviewCause = (typeof REVIEW_CAUSES)[number];

export const REVIEW_CAUSE_WORDS: Record<ReviewCause, string> = {
  asked: 'a device asked for it',
  sensor: "a site's sensor reported it",
  visitor: 'a visitor reported it',
  disagreement: 'sources disagree',
};
