import { fuse } from '../../tools/search/fuse';
import { terms } from '../../tools/search/terms';

// Indexes on users' disks hold these terms. A change here needs a new index format.
test.each([
  ['Running cafés, the user’s 3 files', 'run cafe the user 3 file'],
  ['getUser snake_case', 'getus snake case'],
  ['東京の天気', '東 東京 京 京の の天 天 天気 気'],
  ['iPhone用ケース', 'iphon 用 用ケ ケー ース'],
  ['วันนี้', 'วัน นนี้'],
  ['मौसम का हाल', 'मौसम का हाल'],
  ['?! "*" 🙂', ''],
])('%s has fixed terms', (text, expected) => {
  expect(terms(text).join(' ')).toBe(expected);
});

test.each([
  ['cafe\u0301', 'CAFÉ'],
  ['Straße', 'STRASSE'],
  ['ＡＢＣ ﬁle', 'abc file'],
  ['hy\u00adphen', 'hyphen'],
  ['ΟΔΟΣ', 'οδός'],
  ['كِتَاب', 'كتاب'],
  ['날씨'.normalize('NFD'), '날씨'],
])('%s and %s are one spelling', (a, b) => {
  expect(terms(a)).not.toEqual([]);
  expect(terms(a)).toEqual(terms(b));
});

test('fusion favours what both rankings hold, and counts a repeat once', () => {
  expect(fuse([[...'aaab'], [...'cb']])).toEqual(['b', 'a', 'c']);
});
