import fc from "fast-check";
import { expect, test } from "vitest";
import { ParsedPage } from "../../extraction/page.ts";
import { cleanUrl } from "../../schemas/url.ts";
import { article, mine, ORIGIN, POSTS, QUICK, thread } from "./pages.ts";

async function linksIn(html, options = {}, head = "") {
  const { links } = await mine(thread(POSTS, head, html), options);
  return Object.fromEntries(links.map(({ url, ...link }) => [url.replace(ORIGIN, ""), link]));
}

test.for([
  "/logout",
  "/ucp.php?mode=logout",
  "/index.php?action=logout;sesc=1",
  "/account/",
  "/conversations/add",
  "/private.php?do=newpm",
  "/index.php?action=pm",
  "/messages/",
  "/posting.php?mode=reply&t=4",
  "/newreply.php?p=3",
  "/posts/12/vote?up=1",
  "/posts/12/delete",
  "/threads/a.1/watch",
  "/a?_wpnonce=f00",
  "/printthread.php?t=4",
  "/viewtopic.php?t=4&view=print",
  "/forum/bread/?order=views",
  "/members/oskar.3/",
  "/memberlist.php?mode=viewprofile&u=3",
  "/u/oskar",
  "/threads/a.1/post-99",
  "/loaf.pdf",
  "https://elsewhere.test/forum.test",
  "mailto:a@forum.test",
])("%s is never followed", async (href) => {
  expect(await linksIn(`<a href="${href}">here</a>`)).toEqual(await linksIn(""));
});

test("an action link is recognised by its text or its method, whatever its URL", async () => {
  expect(
    await linksIn(`<a href="/x1">Log out</a><a href="/x2">Löschen</a><a href="/x3" data-method="delete">×</a>`),
  ).toEqual(await linksIn(""));
});

test.for([
  "/threads/how-to-delete-my-account.12/",
  "/t/logout-button-missing/44",
  "/t/report/45",
  "/forums/members-lounge.7/",
  "/forum/user-guides/",
  "/blog/2024/05/print-your-own-labels",
  "/category/reviews/",
  "/index.php?action=forum",
  "/index.php?module=posts&id=3",
  "/index.php?board=3.0",
])("%s is followed", async (href) => {
  expect(Object.keys(await linksIn(`<a href="${href}">here</a>`))).toContain(href);
});

test("a forum that is under a path that is normally not followed can still be crawled", async () => {
  const links = await linksIn(`<a href="/members/forum/t/2">a</a><a href="/members/forum/logout">b</a>`, {
    path: "/members/forum/t/1",
  });
  expect(Object.keys(links).filter((path) => path.startsWith("/members/forum"))).toEqual(["/members/forum/t/2"]);
});

test("links are resolved against base, cleaned and listed once", async () => {
  const html = `<a href="index.php/fa/9/?sid=${"a".repeat(32)}#top">a</a><a href="index.php/fa/9/">b</a><a href="//www.forum.test/x">c</a>`;
  const links = await linksIn(html, { path: "/forum/index.php/msg/7/" }, `<base href="/forum/">`);
  expect(Object.keys(links).slice(2, 4)).toEqual(["/forum/index.php/fa/9/", "https://www.forum.test/x"]);
});

test("the next page comes first, then keyword matches, then threads, then listings", async () => {
  const html = `<a href="/about">About</a><a href="/topic/5-a/">Crust</a><a href="/topic/6-b/">Rye flour</a><a href="/topic/4-x/page/3/">3</a><a href="/topic/4-x/page/2/">2</a>`;
  const links = await linksIn(html, { path: "/topic/4-x/", keywords: ["rye"] });
  const ranked = ["/topic/4-x/page/2/", "/topic/6-b/", "/topic/5-a/", "/forum/bread/", "/about"].map(
    (path) => links[path],
  );
  expect(ranked.map(({ target, nextPage }) => [target, nextPage])).toEqual([
    ["thread", true],
    ["thread", false],
    ["thread", false],
    ["listing", false],
    ["other", false],
  ]);
  for (const [at, link] of ranked.slice(1).entries()) expect(link.priority).toBeLessThan(ranked[at].priority);
  expect(links["/topic/4-x/page/3/"].nextPage).toBe(false);
});

test("the next article or the next thread is not a next page", async () => {
  const { links } = await mine(article("", "", `<a rel="next" href="/another-story">Next</a>`));
  expect(links.filter(({ nextPage }) => nextPage)).toEqual([]);
  expect(
    (await linksIn(`<a rel="next" href="/topic/5-y/">Next</a>`, { path: "/topic/4-x/" }))["/topic/5-y/"].nextPage,
  ).toBe(false);
});

test("the short cut for plain paths gives what cleaning gives", () => {
  const page = new ParsedPage({ url: `${ORIGIN}/a/b`, html: "", fetchedAt: 0 });
  fc.assert(
    fc.property(fc.constantFrom("", ORIGIN), fc.stringMatching(/^[/a.-]{1,8}$/), (origin, path) => {
      expect(page.resolve(origin + path)).toBe(cleanUrl(origin + path, page.url));
    }),
    { ...QUICK, numRuns: 2000 },
  );
});
