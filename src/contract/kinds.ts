// What the dashboard needs to know about the kinds of threat. This file holds no schema, so that it stays small.

export { areUsualKinds, KIND_NAMES, KIND_TITLES, type KindName, USUAL_KINDS } from '../core/kinds/names.js';
