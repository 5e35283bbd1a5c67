import fc from "fast-check";
import { Tokenizer } from "htmlparser2";
import { expect, test } from "vitest";
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import { tokenize } from "../../processors/miner/html/tokenize.ts";
import { document, mine, PARAGRAPHS, POSTS, plainPost, QUICK, thread } from "./pages.ts";

const times = (count, piece) => Array.from({ length: count }, (_, at) => piece(at)).join("");

async function cpuMs(html) {
  const before = process.cpuUsage();
  await mine(html, { images: "all", keywords: ["flour"] });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const SHAPES = {
  "nested elements": [100_000, (n) => "<div>a word ".repeat(n)],
  "nested posts": [
    10_000,
    (n) =>
      times(
        n,
        (at) =>
          `<div class="post"><a class="author" href="/u/${at}">u${at}</a> 2 May 2020 <div class="text">${PARAGRAPHS[at % 4]}</div>`,
      ),
  ],
  "stray end tags": [100_000, (n) => "<b><table>".repeat(n) + "</i></div></b>".repeat(n)],
  "sibling paragraphs": [
    50_000,
    (n) => times(n, (at) => `<p>Sentence number ${at} of a very long article, which goes on.</p>`),
  ],
  "sibling posts": [10_000, (n) => times(n, (at) => plainPost({ ...POSTS[at % 3], id: at + 100 }))],
  "sibling posts of an engine": [
    20_000,
    (n) =>
      `<div class="answer">${times(n, (at) => `<p class="post-signature"><i class="user-details"><a>${at}</a></i></p>`)}<div class="post-text">Hello</div></div>`,
  ],
  "sibling links": [50_000, (n) => times(n, (at) => `<h2><a href="/topic/${at}-a/">The title of topic ${at}</a></h2>`)],
  "sibling images": [
    50_000,
    (n) => thread([{ ...POSTS[0], text: `<figure>${times(n, (at) => `<img src="/${at}.jpg">`)}x</figure>` }, ...POSTS]),
  ],
  "distinct classes": [
    20_000,
    (n) => times(n, (at) => `<div class="c${at >> 1} d${at % 97}">${PARAGRAPHS[0]} 2 May 2020</div>`),
  ],
  "classes of one element": [
    50_000,
    (n) => `<div class="${times(n, (at) => `c${at} `)}">${PARAGRAPHS.join("")}</div>`.repeat(3),
  ],
  "attributes of one element": [100_000, (n) => `<img ${times(n, (at) => `a${at}=1 `)}>`],
  "characters of a URL": [
    200_000,
    (n) => `<a href="/${"t/1-".repeat(n)}">a</a><img src="/${"wp-content/".repeat(n)}" srcset="${"a,".repeat(n)}">`,
  ],
  "spaces and digits": [
    400_000,
    (n) =>
      `<h1>a${" ".repeat(n)}b</h1><p id="${"a".repeat(n)}" title="${"1 ".repeat(n)}" style="${"background ".repeat(n)}">${"1".repeat(n)}`,
  ],
  "nested JSON-LD": [
    20_000,
    (n) =>
      `<script type="application/ld+json">${'{"@type":"Question","text":"a","comment":'.repeat(n)}1${"}".repeat(n)}</script>`,
  ],
};

test.for(Object.keys(SHAPES))("time grows in step with the number of %s", async (name) => {
  const [size, build] = SHAPES[name];
  const small = await cpuMs(document(build(size / 8)));
  // Eight times the input: linear work takes 8 times as long, and quadratic work 64 times.
  expect(await cpuMs(document(build(size)))).toBeLessThan(Math.max(24 * small, 400));
});

test("text 100,000 levels deep is still found", async () => {
  const { posts } = await mine(document("<div>".repeat(100_000) + PARAGRAPHS.map((text) => `<p>${text}</p>`).join("")));
  expect(posts[0].text).toBe(PARAGRAPHS.join("\n\n"));
});

test("a page at the size limit is mined if it is text, and rejected by name if it is all tags", async () => {
  const paragraph = `<p>${PARAGRAPHS.join(" ")}</p>`;
  expect((await mine(document(paragraph.repeat(MAX_PAGE_BYTES / paragraph.length)))).pageKind).toBe("article");
  expect((await mine("<br>".repeat(MAX_PAGE_BYTES / 4))).refusal.reason).toBe("too-complex");
});

const PIECES =
  `< > </ /> " ' = & &amp; &#x0; <!-- --> <![CDATA[ <p> </p> <div> </div> <table> <td> <svg> <script> </script> <title> <pre> <a href= <img src= <blockquote> <h1> <constructor> class= word 2020-01-01`.split(
    " ",
  );
const soup = fc.array(fc.constantFrom(...PIECES, " ", "\n"), { maxLength: 40 }).map((pieces) => pieces.join(""));

test("a thread broken anywhere by tag soup gives posts or a reason, and the same each time", async () => {
  await fc.assert(
    fc.asyncProperty(soup, fc.nat(thread().length), async (junk, at) => {
      const html = thread().slice(0, at) + junk + thread().slice(at);
      const result = await mine(html);
      expect(result.posts.length > 0).toBe(result.refusal === null);
      for (const { text, quotes } of result.posts)
        for (const { start, end } of quotes) expect(start <= end && end <= text.length).toBe(true);
      expect(await mine(html)).toEqual(result);
    }),
    QUICK,
  );
});

test("the tokenizer that skips ahead sees what the library's own sees", () => {
  const events = (run) => {
    const seen = [];
    run(
      new Proxy(
        {},
        {
          get:
            (_, name) =>
            (...values) =>
              void seen.push([name, ...values]),
        },
      ),
    );
    return seen;
  };
  fc.assert(
    fc.property(soup, (html) => {
      const plain = events((callbacks) => {
        const tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: true }, callbacks);
        tokenizer.write(html);
        tokenizer.end();
      });
      expect(events((callbacks) => tokenize(html, callbacks))).toEqual(plain);
    }),
    { ...QUICK, numRuns: 1000 },
  );
});
