import fc from "fast-check";
import { expect, test } from "vitest";
import {
  article,
  document,
  essentials,
  jsonLd,
  mine,
  ORIGIN,
  opening,
  PARAGRAPHS,
  POSTS,
  plainPost,
  QUICK,
  shown,
  TITLE,
  thread,
} from "./pages.ts";

const ids = ({ posts }) => posts.map(({ id }) => id);

test("an unknown forum is split into posts, without signatures, buttons or join dates", async () => {
  const { pageKind, title, posts } = await mine(thread());
  expect([pageKind, title]).toEqual(["thread", TITLE]);
  expect(essentials(posts)).toEqual(essentials(POSTS));
  expect(posts[1]).toMatchObject({
    position: 2,
    foundBy: "induction",
    authorUrl: `${ORIGIN}/members/9057/`,
    dateText: "02 March 2024, 11:40",
    permalink: `${ORIGIN}/bread/flour#post-9057`,
  });
});

test.for([
  [
    "a table with no classes and headers in the row above",
    ({ author, date, text }) => `<tr><td><b>${author}</b> wrote:<td>${shown(date)}<tr><td colspan=2>${text}`,
    "<table>",
    "</table>",
  ],
  [
    "one element for name, date and text",
    ({ author, date, text }) =>
      `<div class="c"><b>${author}</b> says:<br><i>${shown(date)}</i><br>${text}<br><a href="#r">Answer this</a></div>`,
    "",
    "",
  ],
  [
    "replies nested in what they answer",
    ({ id, author, date, text }) =>
      `<ul><li><div><a href="/u/${id}">${author}</a> ${shown(date)}</div><div class="x">${text}</div>`,
    "",
    "",
  ],
  [
    "the byline under the text",
    ({ id, author, date, text }) =>
      `<section><div class="x">${text}</div><small><a href="/u/${id}">${author}</a> · ${shown(date)}</small></section>`,
    "",
    "",
  ],
])("induction reads %s", async ([, markup, before, after]) => {
  expect(essentials((await mine(document(before + POSTS.map(markup).join("") + after))).posts)).toEqual(
    essentials(POSTS),
  );
});

test("an opening post with markup of its own comes before the replies", async () => {
  const question = `<div class="question"><p>Asked by <a class="author" href="/u/1">Ana Ruiz</a> on 1 March 2024, 08:00</p><div><p>${PARAGRAPHS[0]}</p></div></div>`;
  const { posts } = await mine(document(question + POSTS.map(plainPost).join("")));
  expect(essentials(posts)).toEqual([
    { author: "Ana Ruiz", date: "2024-03-01T08:00", text: PARAGRAPHS[0] },
    ...essentials(POSTS),
  ]);
});

test("a notice above a thread is not a post", async () => {
  const { posts } = await mine(document(`<p>${PARAGRAPHS[0]}</p>${POSTS.map(plainPost).join("")}`));
  expect(essentials(posts)).toEqual(essentials(POSTS));
});

test("text keeps its paragraphs, lists and code, and says which parts are quotations", async () => {
  const { text, quotes } = await opening(
    `<blockquote>Salt <b>kills</b> yeast<blockquote>Does it?</blockquote></blockquote><p>Not   at\n2&nbsp;%.<br>Really.</p><ul><li>flour<li>water</ul><pre>if (a)\n  b();</pre><button>Like</button><script>track()</script>`,
  );
  expect(text).toBe(
    `${POSTS[0].text}\n\nSalt kills yeast\n\nDoes it?\n\nNot at 2 %.\nReally.\n\nflour\nwater\n\nif (a)\n  b();`,
  );
  expect(quotes.map(({ start, end }) => text.slice(start, end))).toEqual(["Salt kills yeast\n\nDoes it?"]);
});

test("a word with a tooltip stays, and a row of buttons goes", async () => {
  const { text } = await opening(
    ` Try <span class="tooltip">autolyse</span> first.<div class="post-actions">Like Share</div>`,
  );
  expect(text).toBe(`${POSTS[0].text} Try autolyse first.`);
});

test("an article gives its text and byline, and then its readers' comments", async () => {
  const comments = `<section id="comments">${POSTS.map(plainPost).join("")}</section>`;
  const aside = `<aside class="newsletter"><p>Subscribe to our newsletter and get the best stories in your inbox every week.</p></aside>`;
  const { pageKind, posts } = await mine(article(aside, jsonLd({ "@type": "NewsArticle" }), comments));
  expect(pageKind).toBe("article");
  expect(essentials(posts)).toEqual([
    { author: "Ida Lindqvist", date: "2024-03-05", text: PARAGRAPHS.join("\n\n") },
    ...essentials(POSTS),
  ]);
  expect(posts.map(({ foundBy }) => foundBy)).toEqual(["article", "induction", "induction", "induction"]);
});

const TOPICS = [
  "Rye starter smells of apples",
  "Oven spring without a lid",
  "Is a banneton worth the money",
  "Freezing shaped loaves overnight",
];
const rows = (row) =>
  TOPICS.map((topic, at) =>
    row(
      `<a href="/bread/${at}-${topic.slice(0, 3)}">${topic}</a>`,
      `<a href="/u/${at}">baker${at}</a>`,
      `${at + 1} March 2024, 10:0${at}`,
      PARAGRAPHS[at],
    ),
  ).join("");
const topicTable = `<table>${rows((link, author, date) => `<tr><td>${link}<td>${author}<td>12<td>${date}`)}</table>`;

test.for([
  ["a table of topics", topicTable],
  [
    "a table of boards with descriptions and last posts",
    `<table>${rows((link, author, date, text) => `<tr><td><img src="/i.gif"><td><b>${link}</b><br><span class="small">${text}</span><td>40<td><span class="small">${date}<br>by ${author}</span>`)}</table>`,
  ],
  [
    "a ranking with bylines in the row below",
    `<table>${rows((link, author, date) => `<tr><td>1.<td>${link}<tr><td><td>9 points by ${author} ${date}`)}</table>`,
  ],
  [
    "questions with their counts before them",
    rows(
      (link, author, date, text) =>
        `<div class="q"><div>3 votes, 12 answers</div><h3>${link}</h3><div class="text">${text}</div><div class="user">${author} asked ${date}</div></div>`,
    ),
  ],
  [
    "cards that are links as a whole",
    rows((link, _, date, text) => link.replace(/>(.*)</, `><h3>$1</h3><p>${text}</p><span>${date}</span><`)),
  ],
  [
    "a blog's front page",
    rows(
      (link, author, date, text) =>
        `<article class="post"><h2>${link}</h2><p class="meta">${author} ${date}</p><div class="entry-content"><p>${text}</p></div></article>`,
    ),
  ],
  [
    "cards under an introduction",
    `<p>Everything about baking bread at home, from the first starter to the last crumb.</p>${rows((link, author, date, text) => `<div class="item">${link}<div>${text}</div><div>${author}, ${date}</div></div>`)}`,
  ],
])("%s is a listing: links to threads, and no posts", async ([, body]) => {
  const { pageKind, posts, links, refusal } = await mine(document(body, "", "Bread"), { path: "/bread/" });
  expect([pageKind, posts, refusal.reason]).toEqual(["listing", [], "listing"]);
  expect(links.filter(({ target }) => target === "thread")).toHaveLength(4);
});

test("an unanswered question above a list of similar ones is still a post", async () => {
  const { posts } = await mine(document(`${plainPost(POSTS[0])}<h2>Similar</h2>${topicTable}`), {
    path: "/topic/81-flour/",
  });
  expect(essentials(posts)).toEqual(essentials([POSTS[0]]));
});

test("a maintenance notice gives no post", async () => {
  const result = await mine(document("<p>We are back soon.</p>", "", "Maintenance"));
  expect(result).toMatchObject({ pageKind: "other", posts: [], refusal: { reason: "no-posts" } });
});

const declared = (cut) => {
  const [first, ...comment] = POSTS.map(({ author, date, text }) => ({
    author: { name: author },
    datePublished: `${date}:00Z`,
    text: text.slice(0, cut),
  }));
  return jsonLd({ "@type": "DiscussionForumPosting", ...first, comment });
};

test("JSON-LD gives the posts of a page that shows none, and is ignored where it is only an excerpt", async () => {
  const shell = await mine(document("", declared()));
  expect(essentials(shell.posts)).toEqual(essentials(POSTS));
  expect(shell.posts[0].foundBy).toBe("json-ld");
  const { posts, trials } = await mine(
    thread(POSTS, `${declared(20)}<script type="application/ld+json">{broken</script>`),
  );
  expect(essentials(posts)).toEqual(essentials(POSTS));
  expect(trials.map(({ way, found }) => [way, found]).slice(0, 4)).toEqual([
    ["json-ld", false],
    ["microdata", false],
    ["engine", false],
    ["induction", true],
  ]);
});

test("microdata marks the posts", async () => {
  const marked = thread()
    .replaceAll('class="entry"', 'itemscope itemtype="https://schema.org/Comment"')
    .replaceAll('class="words"', 'itemprop="text"');
  const { posts } = await mine(marked);
  expect(essentials(posts)).toEqual(essentials(POSTS));
  expect(posts[0].foundBy).toBe("microdata");
});

test.for([
  ["/threads/flour.81/", "/threads/renamed.81/page-2", "/threads/flour.82/"],
  ["/viewtopic.php?f=2&t=81", "/viewtopic.php?t=81&start=15", "/old/viewtopic.php?f=2&t=81"],
  ["/index.php?topic=81.0", "/index.php?topic=81.15", "/index.php?topic=8.15"],
  ["/t/flour/81", "/t/flour/81/14", "/t/14"],
  ["/discussion/81/flour", "/discussion/81/flour/p2", "/discussion/2/flour"],
  ["/bread/flour/", "/bread/flour/page/2/", "/bread/yeast/"],
  ["/read?id=81", "/read?page=2&id=81", "/read?id=82"],
  ["/topic/7/81/", "/topic/7/81/?page=3", "/topic/7/82/"],
])("%s and %s are one thread, and %s is another", async (paths) => {
  const [first, second, other] = await Promise.all(paths.map((path) => mine(thread(), { path })));
  expect(second.threadId).toBe(first.threadId);
  expect(ids(second)).toEqual(ids(first));
  expect(other.threadId).not.toBe(first.threadId);
  expect(ids(other).filter((id) => ids(first).includes(id))).toEqual([]);
});

test("a canonical URL joins a post's own address to its thread, unless the whole site shares it", async () => {
  const at = (path, canonical) => mine(thread(POSTS, `<link rel="canonical" href="${canonical}">`), { path });
  expect(ids(await at("/viewtopic.php?p=9057", "/viewtopic.php?t=81"))).toEqual(
    ids(await at("/viewtopic.php?t=81", "/")),
  );
  expect((await at("/a", "/forum/")).threadId).not.toBe((await at("/b", "/forum/")).threadId);
});

test("an id survives an edit, and without a native id it survives a later fetch", async () => {
  expect(ids(await mine(thread(POSTS.map((post) => ({ ...post, text: `${post.text} Edit: typo.` })))))).toEqual(
    ids(await mine(thread())),
  );
  const relative = thread()
    .replace(/ id="post-\d+"/g, "")
    .replace(/0(\d) March 2024, \d\d:\d\d/g, "$1 days ago");
  const [now, later] = [await mine(relative), await mine(relative, { fetchedAt: Date.parse("2024-06-20") })];
  expect(now.posts[0].date).toBe("2024-06-13");
  expect(ids(later)).toEqual(ids(now));
});

test("ids are distinct within a page, and do not depend on position", async () => {
  const six = [...POSTS, ...POSTS.map((post, at) => ({ ...post, id: at + 1, text: PARAGRAPHS[at] }))];
  const idByText = ({ posts }) => Object.fromEntries(posts.map(({ text, id }) => [text, id]));
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(six, { minLength: 2 }), fc.boolean(), async (some, hasIds) => {
      const html = (posts) => (hasIds ? thread(posts) : thread(posts).replace(/ id="post-\d+"/g, ""));
      const result = await mine(html(some));
      expect(new Set(ids(result)).size).toBe(some.length);
      expect(idByText(await mine(html(six)))).toMatchObject(idByText(result));
    }),
    { ...QUICK, numRuns: 40 },
  );
  expect(new Set(ids(await mine(thread(POSTS.map((post) => ({ ...post, id: 500 })))))).size).toBe(3);
});
