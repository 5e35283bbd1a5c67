import fc from "fast-check";
import { Tokenizer } from "htmlparser2";
import { expect, test } from "vitest";
import { MAX_PAGE_BYTES } from "../../connectors/http/html.ts";
import { tokenize } from "../../extraction/html/parse.ts";
import { REASONS } from "../../schemas/reasons.ts";
import { document, mine, PARAGRAPHS, QUICK, thread } from "./pages.ts";
import { mineShape, SHAPES } from "./pathological.ts";

test.for(Object.keys(SHAPES))("a page with very many %s gives posts or a named reason", async (name) => {
  const [size, build] = SHAPES[name];
  const { posts, refusal } = await mineShape(build(size));
  expect(posts.length > 0 || refusal.reason in REASONS).toBe(true);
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
