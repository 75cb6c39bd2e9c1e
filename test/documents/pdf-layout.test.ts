import { pdf } from './make-pdf';
import { collection, indexer, PRINT_REPORT, storedChunks } from './support';

const at = (x, y, text, size = 10) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET `;
const down = (x, y, lines, step = 12) => lines.map((line, i) => at(x, y - i * step, line)).join('');
const TABLE = [
  ['Item', 'What it is used for', 'Price'],
  ['Steel bolt', 'Holds two plates together', '1.50'],
  ['copper wire', 'carries current to the lamp', '20'],
  ['brass hinge', 'lets the cabinet door swing', '3'],
];
const cell = (row, column, step = 12) => at([50, 200, 450][column], 700 - row * step, TABLE[row][column]);
const byColumn = (columns, step) =>
  columns.flatMap((column) => TABLE.map((_, row) => cell(row, column, step))).join('');
const rowsOf = (...columns) => TABLE.map((row) => columns.map((column) => row[column]).join('\t')).join('\n');
const LEFT = ['Otters live along the rivers and', 'catch most of their food at', 'night, when the water is calm.'];
const RIGHT = ['Badgers dig their homes in the', 'woods and keep the same ones', 'for many years on end.'];
const TITLE = 'A title that runs right across both of the columns on this page, from edge to edge';
const field = (y, entries) => `<< /Type /Annot /Subtype /Widget /Rect [150 ${y - 4} 300 ${y + 12}] ${entries} >>`;
const box = (y, name, state) =>
  field(y, `/FT /Btn /T (${name}) /V /${state} /AS /${state} /AP << /N << /Yes 4 0 R /Off 4 0 R >> >>`);

const CASES = {
  'a table painted by columns': [byColumn([0, 1, 2], 12), rowsOf(0, 1, 2)],
  'a spacious table painted from the right': [byColumn([2, 1, 0], 24), rowsOf(0, 1, 2)],
  'a table of words painted by columns': [byColumn([0, 1], 12), rowsOf(0, 1)],
  'a table painted in no order': [
    [7, 2, 9, 0, 5, 11, 3, 8, 1, 10, 6, 4].map((n) => cell(n % 4, n >> 2)).join(''),
    rowsOf(0, 1, 2),
  ],
  'a table on its side': [`0 1 -1 0 750 0 cm ${byColumn([0, 1, 2], 12)}`, rowsOf(0, 1, 2)],
  'a table with wrapped cells': [
    down(50, 700, ['Late payment of', 'an invoice']) +
      down(200, 700, LEFT) +
      at(450, 700, '10') +
      at(50, 655, 'Refund') +
      at(200, 655, 'Free') +
      at(450, 655, '0'),
    `Late payment of an invoice\t${LEFT.join(' ')}\t10\nRefund\tFree\t0`,
  ],
  'two columns under a title': [
    at(50, 730, TITLE) + down(50, 700, LEFT) + down(250, 700, RIGHT),
    [TITLE, ...LEFT, ...RIGHT].join('\n'),
  ],
  'three columns painted from the right': [
    down(410, 700, LEFT) + down(230, 700, RIGHT) + down(50, 700, LEFT),
    [...LEFT, ...RIGHT, ...LEFT].join('\n'),
  ],
  'two columns over a table whose gutter lines up with theirs': [
    down(50, 760, [...LEFT, ...LEFT], 9) +
      down(200, 760, [...RIGHT, ...RIGHT], 9) +
      TABLE.map((_, row) => cell(row, 0) + cell(row, 1)).join(''),
    [...LEFT, ...LEFT, ...RIGHT, ...RIGHT, rowsOf(0, 1)].join('\n'),
  ],
  'a table of sentences painted by columns': [
    down(50, 700, ['Question', 'How long do refunds take', 'Who approves a big refund']) +
      down(300, 700, ['Answer', 'Refunds take five days', 'The finance lead does it']),
    'Question\tAnswer\nHow long do refunds take\tRefunds take five days\nWho approves a big refund\tThe finance lead does it',
  ],
  'a table with empty cells': [
    down(50, 700, ['Item', 'Rent', 'Sale']) + down(150, 700, ['Debit', '500']) + down(250, 700, ['Credit', '', '700']),
    'Item\tDebit\tCredit\nRent\t500\nSale\t\t700',
  ],
  'a choice among radio buttons': [
    down(50, 700, ['Card', 'Cash'], 30),
    'Card\t[pay: not selected]\nCash\t[pay: 1 (selected)]',
    [0, 1].map((i) =>
      field(700 - 30 * i, `/FT /Btn /Ff 32768 /Parent << /T (pay) /V /1 >> /AP << /N << /${i} 4 0 R /Off 4 0 R >> >>`),
    ),
  ],
  'a raised figure': [at(50, 700, '10') + at(61.2, 704, '3', 7), '10^3'],
  'a line with a note at its end, over a paragraph': [
    at(450, 700, 'Macro') + at(50, 700, 'The name of the thing') + at(80, 688, 'Expands to this'),
    'The name of the thing\tMacro\nExpands to this',
  ],
  'a filled form': [
    down(50, 700, ['Name', 'Insured', 'Smoker', 'Country', 'Phone'], 30),
    'Name\t[Full name: Ada Lovelace]\nInsured\t[insured: checked]\nSmoker\t[smoker: not checked]\nCountry\t[land: Norway]\nPhone',
    [
      field(610, '/FT /Ch /T (land) /V (NO) /Opt [[(NO) (Norway)] [(PE) (Peru)]]'),
      field(700, '/FT /Tx /T (f1) /TU (Full name) /V (Ada Lovelace)'),
      box(670, 'insured', 'Yes'),
      box(640, 'smoker', 'Off'),
      field(580, '/FT /Tx /T (phone)'),
      field(550, '/FT /Tx /T (pin) /Ff 8192 /V (1234)'),
    ],
  ],
};

let read: Record<string, string>;
beforeAll(async () => {
  const files = Object.entries(CASES).map(([name, [stream, , annotations]]) => [
    `${name}.pdf`,
    pdf([{ stream, annotations }]),
  ]);
  const docs = collection(Object.fromEntries(files));
  // The parser imports an ES module, which jest cannot.
  await indexer(docs, PRINT_REPORT).ended;
  read = Object.fromEntries(storedChunks(docs).map(({ path, content }) => [path, content]));
});

test.each(Object.keys(CASES))('%s', (name) => {
  expect(read[`${name}.pdf`]).toBe(CASES[name][1]);
});
