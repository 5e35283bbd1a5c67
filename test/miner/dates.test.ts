import fc from "fast-check";
import { expect, test } from "vitest";
import { findDate, machineDate } from "../../extraction/text/dates.ts";
import { FETCHED_AT, mine, QUICK, thread } from "./pages.ts";

const read = (text, dayFirst = false) => findDate(text, { now: FETCHED_AT, dayFirst })?.iso ?? null;

test.for([
  ["Sat Jan 18, 2020 2:56 pm", "2020-01-18T14:56"],
  ["Thu, Jun 23 '05, 12:14 AM", "2005-06-23T00:14"],
  ["17th February 2013 at 8:55 pm", "2013-02-17T20:55"],
  ["9:05 pm on 3-Feb-19", "2019-02-03T21:05"],
  ["21. März 2020, 20:53 Uhr", "2020-03-21T20:53"],
  ["08.11.2009, 16:07", "2009-11-08T16:07"],
  ["le 1er août 2017 à 13h00", "2017-08-01T13:00"],
  ["5 de diciembre de 2021", "2021-12-05"],
  ["12 января 2022", "2022-01-12"],
  ["2023年4月9日", "2023-04-09"],
  ["March 2021", "2021-03"],
  ["February 2", "2024-02-02"],
  ["Dec 24", "2023-12-24"],
  ["yesterday 4:25 PM", "2024-06-14T16:25"],
  ["Gestern, 09:10", "2024-06-14T09:10"],
  ["Aujourd'hui à 08:00", "2024-06-15T08:00"],
  ["ayer", "2024-06-14"],
  ["Tuesday at 7:30 AM", "2024-06-11T07:30"],
  ["3 hours ago", "2024-06-15T09:00Z"],
  ["an hour ago", "2024-06-15T11:00Z"],
  ["2d ago", "2024-06-13"],
  ["vor einer Woche", "2024-06-08"],
  ["il y a 2 mois", "2024-04"],
  ["hace 3 años", "2021"],
  ["10 Monate 3 Wochen her", "2023-08"],
  ["just now", "2024-06-15T12:00Z"],
  ["2020-02-31", null],
  ["version 1.2.10", null],
  ["192.168.1.10", null],
  ["Posts: 1,077", null],
  ["hier klicken", null],
  ["5 min read", null],
])("%s is %s", ([text, iso]) => {
  expect(read(text)).toBe(iso);
});

test("any day reads back from how each language writes it", () => {
  const days = fc.date({ min: new Date("1995-01-01"), max: new Date(FETCHED_AT), noInvalidDate: true });
  const locales = fc.constantFrom("en-US", "en-GB", "de", "fr", "es", "it", "pt", "nl", "pl", "ru");
  fc.assert(
    fc.property(days, locales, fc.constantFrom("full", "long", "medium"), (day, locale, dateStyle) => {
      const text = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: "UTC" }).format(day);
      expect(read(text, locale !== "en-US"), text).toBe(day.toISOString().slice(0, 10));
    }),
    { ...QUICK, numRuns: 1000 },
  );
});

test("machine-readable dates keep their zone", () => {
  const values = ["2020-04-18T23:31:12-0700", "2020-04-18 23:31:12.5Z", "1587252672", "2020-13-01T00:00"];
  expect(values.map((value) => machineDate(value, { now: FETCHED_AT, dayFirst: false }))).toEqual([
    "2020-04-18T23:31:12-07:00",
    "2020-04-18T23:31:12Z",
    "2020-04-18T23:31:12Z",
    null,
  ]);
});

test("the page's other dates decide whether the day comes first, and failing them its language", async () => {
  const first = async (last, language) => {
    const dates = ["03/04/2020", "05/04/2020", last];
    const html = thread().replace(/\d\d March 2024/g, () => dates.shift());
    return (await mine(html.replace('lang="en"', `lang="${language}"`))).posts[0].date.slice(0, 10);
  };
  expect(await first("25/04/2020", "en")).toBe("2020-04-03");
  expect(await first("06/25/2020", "fr")).toBe("2020-03-04");
  expect(await first("06/04/2020", "en")).toBe("2020-03-04");
  expect(await first("06/04/2020", "en-GB")).toBe("2020-04-03");
});
