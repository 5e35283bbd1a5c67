import type { Recipe } from "../../schemas/recipe.ts";

export interface Engine {
  name: string;
  /** The engine is tried only on a page that has one of these classes. */
  markers: string[];
  /** Without `author` or `date`, or where they match nothing, those are found as on an unknown site. */
  recipe: Recipe;
  /** Classes of the rows in its lists of threads or boards. */
  listing?: string[];
  /** Its posts answer an article, which is found separately. */
  comments?: true;
}

export const ENGINES: Engine[] = [
  {
    name: "XenForo 2",
    markers: ["message-body"],
    recipe: { body: ".message-body .bbWrapper", author: ".message-name .username" },
    listing: ["structItem--thread", "node--forum"],
  },
  {
    name: "XenForo 1",
    markers: ["messageText"],
    recipe: {
      post: "li.message",
      body: ".messageText",
      author: ".userText .username",
      date: ".datePermalink .DateTime",
    },
    listing: ["discussionListItem", "nodeLastPost"],
  },
  {
    name: "phpBB 3",
    markers: ["postbody"],
    recipe: {
      post: "div.post",
      body: ".postbody .content",
      author: ".author strong, .author .username, .author .username-coloured",
    },
    listing: ["topictitle", "forumtitle", "forumlink"],
  },
  {
    name: "vBulletin 5",
    markers: ["js-post__content-text"],
    recipe: { post: ".b-post", body: ".js-post__content-text", author: ".author" },
    listing: ["js-topic-item"],
  },
  {
    name: "vBulletin 3 and 4",
    markers: ["postcontent", "tborder", "tpost", "vbmenu_popup"],
    recipe: { body: "div[id^=post_message_]", author: ".bigusername, .username" },
    listing: ["threadbit", "forumbit_post"],
  },
  {
    name: "django-machina",
    markers: ["post-content-wrapper"],
    recipe: {
      post: ".card.post",
      body: ".post-content",
      author: ".post-sidebar .username",
      date: "p > small.text-muted",
    },
    listing: ["topic-name-link", "forum-name-link"],
  },
  {
    name: "Discourse, crawler view",
    markers: ["crawler-post"],
    recipe: {
      post: ".crawler-post",
      body: ".post",
      author: ".creator [itemprop=name], .creator a",
      date: "time",
      remove: ".lightbox .meta",
    },
    listing: ["raw-topic-link"],
  },
  {
    name: "Discourse",
    markers: ["cooked"],
    recipe: {
      post: ".topic-post",
      body: ".cooked",
      author: ".names .username",
      date: ".relative-date",
      remove: ".lightbox .meta",
    },
  },
  {
    name: "Invision",
    markers: ["cPost_contentWrap", "ipsEntry__post"],
    recipe: { post: "article", body: "[data-role=commentContent]", remove: ".ipsEdited, .ipsType_reset.ipsType_light" },
    listing: ["cForumRow"],
  },
  {
    name: "Invision 3",
    markers: ["post_block"],
    recipe: {
      post: ".post_block",
      body: ".post.entry-content",
      author: ".author",
      date: ".published",
      remove: ".edit",
    },
  },
  {
    name: "Vanilla",
    markers: ["ItemDiscussion", "ItemComment"],
    recipe: { post: ".ItemDiscussion, .ItemComment", body: ".Message", author: ".Username", date: ".DateCreated time" },
    listing: ["DiscussionName", "Meta-Discussion"],
  },
  {
    name: "SMF",
    markers: ["postarea", "post_wrapper"],
    recipe: { body: ".post > .inner", author: ".poster h4 a, .poster h4" },
    listing: ["board_icon"],
  },
  {
    name: "bbPress",
    markers: ["bbp-reply-content", "bbp-topic-content"],
    recipe: {
      body: "div.bbp-reply-content, div.bbp-topic-content",
      author: ".bbp-author-name",
      remove: ".bbp-reply-revision-log, .bbp-topic-revision-log",
    },
    listing: ["bbp-topic-permalink", "bbp-forum-title"],
  },
  {
    name: "MyBB",
    markers: ["post_body"],
    recipe: { post: ".post", body: ".post_body", author: ".author_information .largetext", date: ".post_date" },
    listing: ["forumdisplay_regular", "forum_status"],
  },
  {
    name: "NodeBB",
    markers: ["posts"],
    recipe: {
      post: "[component=post]",
      body: '[component="post/content"]',
      author: "a[data-username]",
      date: ".timeago",
    },
  },
  {
    name: "Flarum",
    markers: ["Post-body"],
    recipe: { post: "article", body: ".Post-body", author: ".PostUser .username, .PostUser-name" },
    listing: ["DiscussionListItem"],
  },
  {
    name: "Stack Exchange",
    markers: ["js-post-body", "post-text"],
    recipe: {
      post: ".question, .answer",
      body: ".js-post-body, .post-text",
      author: ".post-signature.owner .user-details a, .post-signature:last-child .user-details a",
      remove: ".js-post-notice",
    },
    listing: ["s-post-summary", "question-summary"],
  },
  {
    name: "wpForo",
    markers: ["wpforo-post-content"],
    recipe: { post: ".post-wrap, .reply-wrap", body: ".wpforo-post-content" },
    listing: ["wpforo-topic-title", "wpforo-forum-title"],
  },
  {
    name: "Kunena",
    markers: ["kmsgtext", "kmsg"],
    recipe: { body: ".kmsgtext, div.kmsg" },
  },
  {
    name: "WordPress comments",
    markers: ["comment-list", "commentlist", "wp-block-comment-template"],
    recipe: {
      post: "li.comment, div.comment[id]",
      body: ".comment-content, .comment-text, .wp-block-comment-content",
      author: ".fn, .comment-author-name, .wp-block-comment-author-name",
    },
    comments: true,
  },
];
