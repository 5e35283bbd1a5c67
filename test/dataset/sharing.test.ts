import fc from "fast-check";
import { expect, test } from "vitest";
import { planExport } from "../../dataset/export/plan.ts";
import { Selection } from "../../dataset/export/selection.ts";
import { AuthorNames } from "../../dataset/export/share/names.ts";
import { Sharing } from "../../dataset/export/share/rows.ts";
import { scrub } from "../../dataset/export/share/text.ts";
import { catalogOf, detection, image, page, post, verdict } from "./records.ts";

const authors = (...names) => names.map((author) => post(author, { author }));
const names = new AuthorNames(
  catalogOf([
    page("p", authors("Ann", "Ann Lee", "田中", "Élodie", "ສົມພອນ")),
    page("q", authors("Hope", "kite_fan", "Joe Bloggs"), { threadId: "u" }),
  ]),
);
const scrubbed = (text, quotes = []) =>
  scrub({ text, quotes }, names.find(text, "a.test", "t"), {
    person: (name) => `<${name.length}>`,
    url: () => "<url>",
  });

test.each([
  ["Mail a.b+c@mail.example.co.uk.", "Mail [email]."],
  ["jo [at] example [dot] org, or jo at example dot org", "[email], or [email]"],
  ["See https://a.test/x?y=1, www.a.test or (example.com/ann).", "See <url>, <url> or (<url>)."],
  ["+44 20 7946 0958 / +1-202-555-0143", "[phone] / [phone]"],
  ["(415) 555-0132, 415.555.0132 or 4155550132", "[phone], [phone] or [phone]"],
  ["020 7946 0958, 06 12 34 56 78, 030/1234567", "[phone], [phone], [phone]"],
  ["Call me on 555-0132!", "Call me on [phone]!"],
  ["@stranger and @Ann Lee, hi.", "@<8> and @<7>, hi."],
  ["thanks ann, ÉLODIE's right; 田中さん too", "thanks <3>, <6>'s right; <2>さん too"],
  ["ຂອບໃຈສົມພອນຫຼາຍ", "ຂອບໃຈ<6>ຫຼາຍ"],
  ["Ask KITE_FAN or Joe Bloggs", "Ask <8> or <10>"],
  ["Hope, thanks. I met Hope.", "<4>, thanks. I met <4>."],
  ["Some One said: ↑\nhello", "<8> said: ↑\nhello"],
  ["On 3 May, stranger wrote:\nhello", "On 3 May, <8> wrote:\nhello"],
  ["Originally Posted by stranger\nhello", "Originally Posted by <8>\nhello"],
  ["Quote from: stranger on May 3, 2024\nhello", "Quote from: <8> on May 3, 2024\nhello"],
])("%j is shared as %j", (text, expected) => {
  expect(scrubbed(text).text).toBe(expected);
});

test.each([
  "Readings of 120 135 140 180, or 5.6-7.8 mmol/L, on 2024-05-01 and 01.05.2024 10:30",
  "It cost 1,250,000 or 1 250 000, in the years 2019-2024, with 10mg @ 8pm and/or more",
  "I hope the annual plan works. Hope so. My doctor said: rest.",
])("%j is shared as it is", (text) => {
  expect(scrubbed(text).text).toBe(text);
});

test("a name that opens a quotation is hashed", () => {
  expect(scrubbed("stranger:\nhello\n\nYes.", [{ start: 0, end: 15 }])).toEqual({
    text: "<8>:\nhello\n\nYes.",
    quotes: [{ start: 0, end: 10 }],
  });
});

test("a quotation still spans its own words", () => {
  const prose = fc
    .array(fc.constantFrom("Ann", "kite", "a@b.org", "@someone", "https://a.test/x"))
    .map((words) => words.join(" "));
  fc.assert(
    fc.property(prose, prose, prose, (before, inside, after) => {
      const start = before.length + 1;
      const { text, quotes } = scrubbed([before, inside, after].join("\n"), [{ start, end: start + inside.length }]);
      expect(text.slice(quotes[0].start, quotes[0].end)).toBe(scrubbed(inside).text);
    }),
    { seed: 7 },
  );
});

test("sharing leaves out signed-in pages with their images, and images that nobody examined with their copies", () => {
  const catalog = catalogOf([
    page("p", [post("a", { images: ["seen", "copy", "unseen", "unseen-copy"] })]),
    page("q", [post("b", { images: ["private"] })], { signedIn: true }),
    ...["seen", "copy", "unseen", "unseen-copy", "private"].map((name, width) => image(name, name, { width })),
    ...[verdict("copy", "seen"), verdict("unseen-copy", "unseen")],
    ...[detection("seen", []), detection("unseen", null), detection("private", [])],
  ]);
  const select = () => new Selection(null, catalog, planExport({ share: true }), new Sharing("00", names));
  expect([...select().posts()].map(({ text }) => text)).toEqual(["text of a"]);
  expect([...select().threads()]).toMatchObject([{ posts: [{ text: "text of a" }] }]);
  const selection = select();
  expect([...selection.images()].map(({ width }) => width)).toEqual([0, 1]);
  expect(Object.fromEntries(selection.stats.omitted)).toEqual({ unexamined: 2, "signed-in": 1 });
});
