import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSrcset } from "../../extraction/fields/images.ts";
import { article, jsonLd, mine, ORIGIN, opening, POSTS, QUICK, thread } from "./pages.ts";

const paths = (images) => images.map(({ url }) => url.replace(ORIGIN, ""));
const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw=";
const showing = (html) => thread([{ ...POSTS[0], text: POSTS[0].text + html }, ...POSTS.slice(1)]);

test.for([
  [
    "the largest of a srcset with commas in its URLs",
    `<img src="/s.jpg" srcset="/c_fill,w_400/a.jpg 400w,/c_fill,w_1600/a.jpg 1600w">`,
    "/c_fill,w_1600/a.jpg",
  ],
  [
    "the largest source of a <picture>",
    `<picture><source srcset="/big.webp 1200w"><img src="/s.jpg" srcset="/s.jpg 300w"></picture>`,
    "/big.webp",
  ],
  ["a lazy image, not its placeholder", `<img src="${PIXEL}" width="1" height="1" data-src="/real.jpg">`, "/real.jpg"],
  [
    "the copy in noscript, once",
    `<img src="/img/blank.gif"><noscript><img src="/real.jpg"></noscript><img data-original="/real.jpg">`,
    "/real.jpg",
  ],
  ["a CSS background", `<div style="color:red; background-image: url('/back.jpg')"></div>`, "/back.jpg"],
  ["a linked original", `<a href="/full.png"><img src="/thumb.png" width="40"></a>`, "/full.png"],
  [
    "an attachment behind its thumbnail",
    `<a href="/attachments/loaf-jpg.12/"><img src="/data/12.jpg"></a>`,
    "/attachments/loaf-jpg.12/",
  ],
  ["a link to an image", ` <a href="/crumb.jpeg">the crumb</a>`, "/crumb.jpeg"],
  ["an image in upper-case markup", `<IMG SRC=/old.GIF>`, "/old.GIF"],
])("a post's image is %s", async ([, html, path]) => {
  expect(paths((await opening(html)).images)).toEqual([path]);
});

test("avatars, smilies, logos, adverts, counters and signatures are no post's images", async () => {
  const { images } = await opening(
    `<img class="avatar" src="/1.jpg"><img src="/data/avatars/2.jpg"><img class="smilie" src="/3.png"><img src="/4.gif" alt=":D"><img src="/site-logo.png">
    <div class="ad-slot"><img src="/5.jpg"></div><img src="/6.gif" width="1" height="1"><div class="signature"><img src="/7.jpg"></div><img src="/loaf.jpg">`,
  );
  expect(paths(images)).toEqual(["/loaf.jpg"]);
});

test("the full size of a scaled copy is tried, with the copy as fallback", async () => {
  const { images } = await mine(showing(`<img src="/s360/a.png"><img src="/b-300x200.jpg"><img src="/c.jpg">`));
  expect(images).toEqual([
    { url: `${ORIGIN}/s0/a.png`, fallbackUrl: `${ORIGIN}/s360/a.png` },
    { url: `${ORIGIN}/b.jpg`, fallbackUrl: `${ORIGIN}/b-300x200.jpg` },
    { url: `${ORIGIN}/c.jpg`, fallbackUrl: null },
  ]);
});

test("attachments beside the text belong to the post, and a post may be only an image", async () => {
  const html = thread([...POSTS, { ...POSTS[2], id: 9200, text: `<img src="/only.jpg">` }]).replace(
    `<div class="signature">`,
    `<div class="attachments"><img src="/beside.jpg"></div>$&`,
  );
  expect((await mine(html)).posts.map(({ images }) => paths(images))).toEqual([["/beside.jpg"], [], [], ["/only.jpg"]]);
});

test("an article has its declared image and its figures, with their alt text and captions", async () => {
  const figure = `<figure><img src="/bridge.jpg" alt="A stone bridge"><figcaption>The bridge on <i>Monday</i></figcaption></figure>`;
  const related = `<div class="related"><a href="/other"><img src="/other.jpg"></a></div>`;
  const og = `<meta property="og:type" content="article"><meta property="og:image" content="/cover.jpg">`;
  expect((await mine(article(figure + related, og))).posts[0].images).toEqual([
    { url: `${ORIGIN}/cover.jpg`, alt: null, caption: null },
    { url: `${ORIGIN}/bridge.jpg`, alt: "A stone bridge", caption: "The bridge on Monday" },
  ]);
  expect(paths((await mine(article("", jsonLd({ "@type": "Article", image: [{ url: "/ld.jpg" }] })))).images)).toEqual([
    "/ld.jpg",
  ]);
});

test("the images setting widens to galleries and scripts, or downloads nothing", async () => {
  const html = showing(`<img src="/own.jpg">`).replace(
    "</main>",
    String.raw`<div class="gallery"><img src="/g.jpg"></div><script>show({"u":"\/js\/slide.png","l":"/logo.png"})</script>$&`,
  );
  const taken = async (images) => paths((await mine(html, { images })).images);
  expect([await taken("posts"), await taken("all"), await taken("none")]).toEqual([
    ["/own.jpg"],
    ["/own.jpg", "/g.jpg", "/js/slide.png"],
    [],
  ]);
});

test("only kept posts have their images downloaded", async () => {
  expect((await mine(showing(`<img src="/own.jpg">`), { keywords: ["protein"], match: "post" })).images).toEqual([]);
});

test("video and audio are recorded and not downloaded", async () => {
  const { posts, images } = await mine(
    showing(
      `<video><source src="/v.mp4"></video><audio src="/a.ogg"></audio><iframe src="https://www.youtube.com/embed/x"></iframe><iframe src="/widget"></iframe>`,
    ),
  );
  expect(posts[0].media).toEqual([`${ORIGIN}/v.mp4`, `${ORIGIN}/a.ogg`, "https://www.youtube.com/embed/x"]);
  expect(images).toEqual([]);
});

test("any srcset splits back into its candidates", () => {
  const source = fc.record({
    url: fc.stringMatching(/^[a-z/][a-z0-9,_/=.]{0,20}[a-z]$/),
    size: fc.integer({ min: 1, max: 4000 }),
  });
  fc.assert(
    fc.property(
      fc.array(source),
      fc.constantFrom(",", ", ", " ,\n "),
      fc.constantFrom("w", "x"),
      (sources, comma, unit) => {
        expect(parseSrcset(sources.map(({ url, size }) => `${url} ${size}${unit}`).join(comma))).toEqual(sources);
      },
    ),
    QUICK,
  );
  expect(parseSrcset("a.jpg, b.jpg 2x")).toEqual([
    { url: "a.jpg", size: 1 },
    { url: "b.jpg", size: 2 },
  ]);
});
