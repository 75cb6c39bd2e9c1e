import { clip } from '../../contracts/rules/text';
import { words } from '../routing/words';
import { isContentTerm } from '../search/stop-words';
import type { LintedTool, LintFault } from './finding';

const PLACEHOLDER = /^\W*(?:TODO|FIXME|TBD|XXX)\b|lorem ipsum|description (?:goes )?here/;
const SAYS_NOTHING = new Set(
  words(
    'action call data description execute function general generic get handle helper info information input item ' +
      'manage method misc need operation perform process related request result return run something stuff task ' +
      'thing tool use useful utility various work',
  ),
);

export function* lintDescription({ name, description }: LintedTool): Generator<LintFault> {
  const fix = 'Say what it does, what it returns, and when to choose it over similar tools.';
  if (!description.trim()) {
    yield { rule: 'missing-description', severity: 'error', message: 'It has no description.', fix };
    return;
  }
  const inName = new Set(words(name));
  const content = words(description).filter(isContentTerm);
  const telling = content.filter((word) => !SAYS_NOTHING.has(word));
  // A name such as `list_starred_repositories` leaves little to add, so only a short echo counts.
  const echo = telling.every((word) => inName.has(word)) && (content.length < 3 || telling.length < 2);
  const fault = PLACEHOLDER.test(description) ? 'is a placeholder' : echo && 'adds nothing to its name';
  if (!fault) return;
  const message = `Its description, ${JSON.stringify(clip(description.trim(), 80))}, ${fault}.`;
  yield { rule: 'vague-description', severity: 'warning', message, fix };
}
