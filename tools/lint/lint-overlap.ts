import { words } from '../routing/words';
import { isContentTerm } from '../search/stop-words';
import type { LintedTool, LintFinding } from './finding';

/** The cosine of two tools' words, weighted by rarity, from which they count as alike. */
const ALIKE = 0.6;

/** A model cannot tell `get_user` from `fetch_user` by the verb. */
const SAME_VERB = new Map(
  ['get fetch retrieve read lookup', 'search find query', 'delete remove', 'create add', 'update edit modify']
    .map(words)
    .flatMap((verbs) => verbs.map((verb) => [verb, verbs[0]])),
);

interface Profile {
  tool: LintedTool;
  said: Set<string>;
  /** Words in both its name and its description: what it is about. */
  subject: string[];
}

/** Finds tools that read alike, where no word sets either apart and neither description names the other. */
export function lintOverlap(tools: readonly LintedTool[]): LintFinding[] {
  const profiles = tools.filter(({ description }) => description.trim()).map(toProfile);
  const holders = new Map<string, number>();
  for (const { said } of profiles) for (const word of said) holders.set(word, (holders.get(word) ?? 0) + 1);
  const weight = (word: string): number => (1 + Math.log((profiles.length + 1) / ((holders.get(word) ?? 0) + 1))) ** 2;
  const mass = (all: Iterable<string>): number => [...all].reduce((sum, word) => sum + weight(word), 0);
  const standsOut = (a: Profile, b: Profile): boolean => a.subject.some((word) => !b.said.has(word));
  const mentions = (a: Profile, b: Profile): boolean =>
    /[_.-]|.[A-Z]/.test(b.tool.name) && a.tool.description.split(/[^\w.-]+|\.(?!\w)/).includes(b.tool.name);
  const overlap = (a: Profile, b: Profile): boolean => {
    if (standsOut(a, b) || standsOut(b, a)) return false;
    const shared = mass([...a.said].filter((word) => b.said.has(word)));
    const alike =
      a.tool.description === b.tool.description ||
      (shared > 0 && shared / Math.sqrt(mass(a.said) * mass(b.said)) >= ALIKE);
    return alike && !mentions(a, b) && !mentions(b, a);
  };

  return profiles.flatMap((profile, i): LintFinding[] => {
    const twin = profiles.slice(0, i).find((earlier) => overlap(earlier, profile))?.tool.name;
    if (twin === undefined) return [];
    const message = `It reads much like ${twin}, so a model may call the wrong one.`;
    const fix = `Merge the two, or name ${twin} in this description and say when to use which.`;
    return [{ rule: 'overlapping-tools', severity: 'warning', tool: profile.tool.name, message, fix }];
  });
}

function toProfile(tool: LintedTool): Profile {
  const read = (text: string): string[] => words(text).map((word) => SAME_VERB.get(word) ?? word);
  const [named, described] = [read(tool.name), read(tool.description)];
  return {
    tool,
    // In a name, even `on` and `off` carry meaning.
    said: new Set([...named, ...described.filter(isContentTerm)]),
    subject: named.filter((word) => described.includes(word)),
  };
}
