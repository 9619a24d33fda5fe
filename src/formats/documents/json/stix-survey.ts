import { narrows, strictest, type Tlp } from '../../../core/tlp.js';
import { few } from '../../context.js';
import { JSON_HINT, tlpOfJson } from '../../markings/fields.js';
import { KNOWN_MARKINGS, nameOf, strictestOf, tlpOfField, UNKNOWN_MARKING } from '../../markings/words.js';
import { type Notebook, note } from '../../notes.js';
import { type JsonObject, listOf, objectsIn, textOf } from './values.js';

/** A quick test: a file with no match has no markings or relationships, and needs no survey. */
export const SURVEY_HINT: RegExp = new RegExp(`"indicates"|${JSON_HINT.source}`, 'i');

export const INDICATOR_ID: RegExp = /"id"\s*:\s*"indicator--/;
/** How many of each sort of fact are kept, which bounds the memory. */
const MOST_KEPT = 500_000;
const READ_APART = /^(?:object_marking_refs|granular_markings|objects|object_refs|pattern)$/;

/** An object's markings as written. They are resolved later, when all marking definitions have been read. */
interface Marks {
  refs: string[];
  spelled: Tlp | undefined;
  line: number;
}

/**
 * Collects what the other objects of a STIX file say about its indicators: their markings and malware families. Objects
 * may come in any order, so this needs a pass over the file before the indicators are read.
 */
export class StixSurvey {
  private readonly definitions: Map<string, Tlp | undefined> = new Map(KNOWN_MARKINGS);
  /** The reports and groupings by id, with the objects that each one holds. */
  private readonly holders: Map<string, { marks: Marks[]; members: string[] }> = new Map();
  private readonly malware: Map<string, { name: string; marks: Marks | undefined }> = new Map();
  private readonly indications: Map<string, { target: string; marks: Marks | undefined }[]> = new Map();
  private readonly inherited: Map<string, Tlp> = new Map();
  private readonly fileMarks: Marks[] = [];
  private whole: Tlp | undefined;
  private members: number = 0;
  private relations: number = 0;
  /** The strictest marking among the reports and groupings that didn't fit within `MOST_KEPT`. */
  private unheld: Tlp | undefined;

  constructor(
    private readonly notebook: Notebook,
    readonly hasIndicators: boolean = true,
  ) {}

  add(object: JsonObject, line: number): void {
    const id = textOf(object.id);
    if (object.type === 'marking-definition') this.define(id, object, line);
    else if (object.type === 'report' || object.type === 'grouping') this.hold(id, object, line);
    else if (object.revoked === true) return;
    else if (object.type === 'malware' && this.hasRoom())
      this.malware.set(id, { name: textOf(object.name), marks: this.marksOf(object, line) });
    else if (object.relationship_type === 'indicates') this.relate(object, line);
  }

  /** Records the markings of the bundle or envelope around the whole file. */
  addTop(top: JsonObject): void {
    const marks = this.marksOf(top, 1);
    if (marks && this.fileMarks.length < MOST_KEPT) this.fileMarks.push(marks);
    else this.whole = strictest(this.whole, this.resolve(marks));
  }

  /** Ends the first pass, and passes each report's and grouping's marking down to its members. */
  settle(): void {
    this.whole = strictestOf([this.whole, ...this.fileMarks.map((marks) => this.resolve(marks))]);
    for (const { marks, members } of this.holders.values()) {
      const tlp = strictestOf(marks.map((one) => this.resolve(one)));
      if (this.members > MOST_KEPT) this.unheld = strictest(this.unheld, tlp);
      else if (tlp) this.handDown(tlp, members);
    }
    if (!narrows(this.unheld)) return;
    this.whole = strictest(this.whole, this.unheld);
    this.notebook.notes.add('The reports hold too many objects to follow, so their strictest marking covers the file.');
  }

  tlpOf(object: JsonObject, line: number): Tlp | undefined {
    return strictest(this.inheritedBy(textOf(object.id)), this.resolve(this.marksOf(object, line)));
  }

  /** The marking that an object inherits from the whole file, and from the reports and groupings that hold it. */
  inheritedBy(id: string): Tlp | undefined {
    return strictest(this.whole, this.inherited.get(id));
  }

  /** The malware that an indicator indicates, unless that fact is marked more strictly than the indicator is. */
  familiesOf(id: string, tlp: Tlp | undefined): string[] {
    const names = (this.indications.get(id) ?? []).flatMap(({ target, marks }) => {
      const malware = this.malware.get(target);
      const own = strictestOf([this.resolve(marks), this.resolve(malware?.marks), this.inherited.get(target)]);
      return malware && (!narrows(own) || strictest(own, tlp) === tlp) ? [malware.name] : [];
    });
    return few(names, 'families');
  }

  private define(id: string, object: JsonObject, line: number): void {
    const isTlp = /^tlp$/i.test(textOf(object.x_opencti_definition_type ?? object.definition_type));
    const named = isTlp
      ? tlpOfField(listOf([object.name, object.definition, object.x_opencti_definition]).join())
      : undefined;
    const tlp = strictestOf([this.marksOf(object, line)?.spelled, named, this.definitions.get(id)]);
    // A definition that doesn't fit stays unknown, so objects that refer to it are treated as restricted.
    if (this.definitions.size < MOST_KEPT) this.definitions.set(id, tlp ?? (isTlp ? UNKNOWN_MARKING : undefined));
  }

  private hold(id: string, object: JsonObject, line: number): void {
    const marks = this.marksOf(object, line);
    const members = listOf(object.object_refs).filter((ref) => /^(?:indicator|report|grouping|malware)--/.test(ref));
    if (members.length === 0) return;
    this.members += members.length;
    if (this.members > MOST_KEPT) {
      this.unheld = strictest(this.unheld, this.resolve(marks));
      return;
    }
    const holder = this.holders.get(id) ?? { marks: [], members: [] };
    if (marks) holder.marks.push(marks);
    for (const member of members) holder.members.push(member);
    this.holders.set(id, holder);
  }

  private relate(object: JsonObject, line: number): void {
    const source = textOf(object.source_ref);
    const target = textOf(object.target_ref);
    if (!target.startsWith('malware--') || !this.hasRoom()) return;
    const indication = { target, marks: this.marksOf(object, line) };
    const known = this.indications.get(source);
    if (known) known.push(indication);
    else this.indications.set(source, [indication]);
  }

  private hasRoom(): boolean {
    if (++this.relations <= MOST_KEPT) return true;
    this.notebook.notes.add('The file has too many relationships to follow, so some entries lack their family.');
    return false;
  }

  /** Passes a marking down through every level, since a report may hold a grouping that holds the indicators. */
  private handDown(tlp: Tlp, members: readonly string[]): void {
    const waiting = [...members];
    for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
      const known = this.inherited.get(id);
      if (strictest(known, tlp) === known) continue;
      this.inherited.set(id, tlp);
      for (const member of this.holders.get(id)?.members ?? []) waiting.push(member);
    }
  }

  private marksOf(object: JsonObject, line: number): Marks | undefined {
    // A marking on any one property counts for the whole object.
    const granular = objectsIn(object.granular_markings).map((marking) => marking.marking_ref);
    const refs = [...listOf(object.object_marking_refs), ...listOf(granular)];
    const spelled = tlpOfJson(object, line, this.notebook, (key) => READ_APART.test(key));
    return spelled || refs.length > 0 ? { refs, spelled, line } : undefined;
  }

  private resolve(marks: Marks | undefined): Tlp | undefined {
    if (!marks) return undefined;
    const found = marks.refs.map((ref) => {
      if (this.definitions.has(ref)) return this.definitions.get(ref);
      const finding = `are not defined in the file, so they count as ${nameOf(UNKNOWN_MARKING)}`;
      note(this.notebook, 'Marking references', ref, marks.line, finding);
      return UNKNOWN_MARKING;
    });
    return strictestOf([marks.spelled, ...found]);
  }
}

/** Reduces an object to what a later survey needs. Its marking is resolved, and a TLP:RED malware name is dropped. */
export function surveyedPartOf(object: JsonObject, survey: StixSurvey): JsonObject {
  const { type, id, revoked, object_refs, relationship_type, source_ref, target_ref } = object;
  if (type === 'marking-definition') return object;
  const tlp = survey.tlpOf(object, 1);
  const name = type === 'malware' && tlp !== 'red' ? object.name : undefined;
  return { type, id, revoked, object_refs, relationship_type, source_ref, target_ref, name, tlp };
}
