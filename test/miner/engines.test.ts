import { expect, test } from "vitest";
import { ENGINES } from "../../extraction/tables/engines.ts";
import { document, essentials, mine, POSTS, shown } from "./pages.ts";

const time = (date, more = "") => `<time datetime="${date}:00Z" ${more}>${shown(date)}</time>`;

const MARKUP = {
  "XenForo 2": ({ id, author, date, text }) =>
    `<article class="message" id="js-post-${id}"><h4 class="message-name"><a class="username" href="/members/a.${id}/">${author}</a></h4>${time(date)}<article class="message-body"><div class="bbWrapper">${text}</div></article><aside class="message-signature"><div class="bbWrapper">Sent from my oven</div></aside></article>`,
  "XenForo 1": ({ id, author, date, text }) =>
    `<li class="message" id="post-${id}"><h3 class="userText"><a class="username" href="members/a.${id}/">${author}</a></h3><blockquote class="messageText">${text}</blockquote><a class="datePermalink"><span class="DateTime" title="${shown(date)}">Mar ${date.slice(9, 10)}, 2024</span></a></li>`,
  "phpBB 3": ({ id, author, date, text }) =>
    `<div id="p${id}" class="post"><div class="postbody"><p class="author">by <strong><a href="memberlist.php?u=${id}">${author}</a></strong> » ${shown(date)}</p><div class="content">${text}</div></div><dl class="postprofile"><dd><strong>Joined:</strong> 1 May 2009, 10:00</dd></dl></div>`,
  "vBulletin 5": ({ author, date, text }) =>
    `<li class="b-post"><div class="author">${author}</div>${time(date)}<div class="js-post__content-text">${text}</div></li>`,
  "vBulletin 3 and 4": ({ id, author, date, text }) =>
    `<table class="tborder" id="post${id}"><tr><td class="thead">${shown(date)}<tr><td><a class="bigusername" href="member.php?u=${id}">${author}</a><div>Join Date: Aug 2008</div><td><div id="post_message_${id}">${text}</div></table>`,
  "django-machina": ({ id, author, date, text }) =>
    `<div id="${id}" class="card post"><div class="post-content-wrapper"><p><small class="text-muted">By: <a href="/member/profile/${id}/">${author}</a> on ${shown(date)}</small></p><div class="post-content">${text}</div></div><div class="post-sidebar"><div class="username">${author}</div></div></div>`,
  "Discourse, crawler view": ({ id, author, date, text }) =>
    `<div id="post_${id}" class="crawler-post"><span class="creator"><a href="/u/x"><span itemprop="name">${author}</span></a> (Full Name)</span>${time(date)}<div class="post">${text}</div></div>`,
  Discourse: ({ author, date, text }) =>
    `<div class="topic-post"><div class="names"><span class="username">${author}</span></div><span class="relative-date" data-time="${Date.parse(`${date}Z`)}">Mar 2</span><div class="cooked">${text}</div></div>`,
  Invision: ({ id, author, date, text }) =>
    `<article id="elComment_${id}"><h3 class="cAuthorPane_author"><a href="/profile/${id}-a/">${author}</a></h3>${time(date)}<div class="cPost_contentWrap"><div data-role="commentContent">${text}<span class="ipsEdited">Edited by someone</span></div></div></article>`,
  "Invision 3": ({ author, date, text }) =>
    `<div class="post_block"><span class="author">${author}</span><abbr class="published" title="${date}:00+00:00">then</abbr><div class="post entry-content">${text}</div></div>`,
  Vanilla: ({ id, author, date, text }) =>
    `<li class="ItemComment" id="Comment_${id}"><a class="Username" href="/profile/a">${author}</a><span class="DateCreated">${time(date)}</span><div class="Message">${text}</div></li>`,
  SMF: ({ id, author, date, text }) =>
    `<div class="post_wrapper"><div class="poster"><h4><a href="index.php?action=profile;u=${id}">${author}</a></h4></div><div class="postarea"><div class="smalltext">« <strong>Reply on:</strong> ${shown(date)} »</div><div class="post"><div class="inner" id="msg_${id}">${text}</div></div></div></div>`,
  bbPress: ({ id, author, date, text }) =>
    `<div id="post-${id}" class="bbp-reply-header"><span class="bbp-reply-post-date">${shown(date)}</span></div><div class="reply"><a class="bbp-author-name">${author}</a><div class="bbp-reply-content">${text}</div></div>`,
  MyBB: ({ id, author, date, text }) =>
    `<div class="post" id="post_${id}"><div class="author_information"><span class="largetext">${author}</span></div><span class="post_date">${shown(date)}</span><div class="post_body">${text}</div></div>`,
  NodeBB: ({ id, author, date, text }) =>
    `<ul class="posts"><li component="post" data-pid="${id}"><a data-username="x" href="/user/x">${author}</a><span class="timeago" title="${date}:00.000Z"></span><div component="post/content">${text}</div></li></ul>`,
  Flarum: ({ author, date, text }) =>
    `<article><div class="PostUser"><span class="username">${author}</span></div>${time(date)}<div class="Post-body">${text}</div></article>`,
  "Stack Exchange": ({ id, author, date, text }) =>
    `<div class="answer" id="answer-${id}"><div class="js-post-body">${text}</div><div><div class="post-signature">edited <span class="relativetime" title="2024-05-01 10:00:00Z">May 1</span><div class="user-details"><a href="/users/1/e">An Editor</a></div></div><div class="post-signature">answered <span class="relativetime" title="${date.replace("T", " ")}:00Z">Mar 2</span><div class="user-details"><a href="/users/2/a">${author}</a></div></div></div></div>`,
  wpForo: ({ author, date, text }) =>
    `<div class="post-wrap"><div class="author-name">${author}</div><div class="wpforo-post-content">${text}</div><div>Posted : ${shown(date)}</div></div>`,
  Kunena: ({ id, author, date, text }) =>
    `<div><span class="kmsgdate">${shown(date)}</span><a href="/user/${id}">${author}</a><div class="kmsgtext">${text}</div><textarea name="message"/></div>`,
  "WordPress comments": ({ id, author, date, text }) =>
    `<ol class="comment-list"><li class="comment" id="comment-${id}"><b class="fn">${author}</b> says: ${time(date)}<div class="comment-content">${text}</div></li></ol>`,
};

test.for(ENGINES.map(({ name }) => name))("%s is read from the table, with authors and dates", async (name) => {
  const { posts, trials } = await mine(document(POSTS.map(MARKUP[name]).join("")));
  expect(trials).toContainEqual({ way: "engine", found: true, note: `${name}, 3 posts` });
  expect(essentials(posts)).toEqual(essentials(POSTS));
});

test.for(ENGINES.map(({ name }) => name))("%s with only an opening post is read too", async (name) => {
  const { posts } = await mine(document(MARKUP[name](POSTS[0])));
  expect(essentials(posts)).toEqual(essentials([POSTS[0]]));
});

test("a Discourse shell gives the posts that it preloads, under the ids of the crawler view", async () => {
  const stream = POSTS.map(({ id, author, date, text }) => ({
    post_number: id,
    username: author,
    created_at: `${date}:00.000Z`,
    cooked: `<p>${text}</p>`,
  }));
  const store = JSON.stringify({ topic_77: JSON.stringify({ post_stream: { posts: stream } }) });
  const path = "/t/flour/77";
  const shell = await mine(
    document(`<div id="data-preloaded" data-preloaded="${store.replaceAll('"', "&quot;")}"></div>`),
    { path },
  );
  const crawled = await mine(document(POSTS.map(MARKUP["Discourse, crawler view"]).join("")), { path });
  expect(essentials(shell.posts)).toEqual(essentials(POSTS));
  expect(shell.posts.map(({ id }) => id)).toEqual(crawled.posts.map(({ id }) => id));
});

test("a recipe that matches nothing names its selector", async () => {
  const { trials } = await mine(document(""), { recipes: { "forum.test": { body: ".absent" } } });
  expect(trials).toContainEqual({ way: "recipe", found: false, note: "nothing matches .absent" });
});
