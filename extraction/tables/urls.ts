/** What the path and query of a URL say about the page behind it. */

const segment = (names: string): string => String.raw`[/?](?:${names})(?:\.(?:php|aspx?|html?|cgi|jsp))?(?:[/?&;]|$)`;
const command = (names: string): string =>
  `[?&;](?:action|act|do|mode|op|task|func|view|sa|area|app|module|controller)=(?:${names})(?:[&;]|$)`;
const parameter = (names: string): string => `[?&;](?:${names})(?:[=&;]|$)`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const ACTIONS =
  "(?:log|sign)[-_]?(?:out|off|in|on|up)|register|(?:new|add|post|quick)[-_]?(?:reply|thread|topic|comment)|reply|quote|" +
  "(?:up|down|un)?vote|delete|remove|destroy|edit|(?:edit|delete|report)[-_]?(?:post|comment|topic)|report|(?:un)?subscribe|" +
  "(?:un)?follow|unwatch|(?:un|dis)?like|react|bookmark|(?:un)?ignore|mark[-_]?(?:as[-_]?|all[-_]?)?read|lost[-_]?password|" +
  "(?:create|post)-thread|add[-_]to[-_]cart";
const PRIVATE =
  "(?:my[-_]?)?account|settings|preferences|ucp|mcp|usercp2?|modcp|admincp|wp-admin|wp-login|admin|inbox|pm|privmsg|private|" +
  "private[-_]?messages?|direct-messages|messenger|conversations|notifications|cart|checkout|subscription|sendmessage|sendthread";

export const PROFILE_URL = anyOf(
  String.raw`[/?](?:members?|users?|u|profiles?|profil|people|authors?|auteur|autor|mitglied(?:er)?|membres?|usuarios?|perfil|benutzer)[/.-]?(?:(?<=/)[^/]|\d)`,
  segment("member|memberlist|profile|user|showprofile|members|users"),
  String.raw`/user-[^/]+\.html|/@[^/]+/?$`,
  command("(?:view|show)?_?profile"),
  parameter("showuser|userid|user_id"),
);

/** Links that are never followed, by the reason why. */
export const UNFOLLOWED = {
  action: anyOf(
    segment(`${ACTIONS}|posting|moderation|ratethread|reputation`),
    String.raw`\d/(?:watch|flag|share|save|hide|close|lock|ban|thanks?)/?(?:\?|$)`,
    command(ACTIONS),
    `[?&;](?:action|act|do|mode|op|task|sa)=(?:${ACTIONS}|post(?!s)|watch|notify|thank|rate|mark|add|del|send|email|lock|ban)`,
    parameter(
      `log_?out|delete|vote|replytocom|watch|unwatch|mark|add-to-cart|share|_wpnonce|csrf\\w*|_xftoken|sesc|logouthash|my_post_key`,
    ),
  ),
  private: anyOf(segment(PRIVATE), "/messages/?(?:$|\\?|inbox|sent|new|compose|add)", command(`${PRIVATE}|messaging`)),
  profile: PROFILE_URL,
  print: anyOf(segment("print|printthread|printview|printpage"), command("print\\w*"), parameter("print|printable")),
  sort: anyOf(parameter("sort\\w*|order|order_?by|direction|sk|sd|answertab|daysprune")),
  search: anyOf(segment("search|find-new"), command("search")),
  /** Another address of a post on a page that the thread's own links lead to. */
  jump: anyOf(
    String.raw`\d/(?:post-\d+|latest|unread)/?$|/goto/post|/posts/\d+/(?:reactions|likes|history|revisions)|[.=]msg\d+|topic=\d+\.new`,
    String.raw`(?:viewtopic|showthread|showpost)\.php\?(?:.*&)?(?:p|pid)=\d`,
    command(
      "unread|lastpost|newpost|findpost|findcomment|getlastcomment|getnewcomment|getnewpost|next|previous|nextnewest|nextoldest",
    ),
    String.raw`/topic/[^/]+-\d+/\?post=\d+$`,
    parameter("goto|prev_next"),
  ),
  file: anyOf(
    String.raw`\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|pdf|zip|rar|7z|gz|tar|exe|dmg|apk|iso|mp[34]|m4a|webm|mov|avi|ogg|wav|css|js|json|xml|rss|atom|docx?|xlsx?|pptx?)(?:\?|$)`,
    segment("attachments?|feed|rss|cdn-cgi|download/file"),
    command("dlattach|\\.xml"),
  ),
};

/** A parameter that holds a token against request forgery, which only a link that changes something needs. */
export const FORGERY_TOKEN =
  /[?&;][\w-]*(?:token|hash|nonce|[cx]srf|(?:sess|secure|auth|form|post)[-_]?key)[\w-]*=[\w%.,-]{8,}/i;

/** Discourse puts a title alone in a segment, where "Report" would look like an action. */
export const FREE_SLUG = /\/t\/[^/]+\/(?=\d)/;

/** The whole text of a link that performs an action, whatever its URL. */
export const ACTION_TEXT =
  /^((log|sign) ?(out|off|in)|reply|quote|delete|(up|down)?vote|report|unsubscribe|mark (\w+ )*read|private messages?|inbox|my account|abmelden|anmelden|antworten|zitieren|löschen|(se )?déconne\w+|répondre|citer|supprimer|cerrar sesión|responder|citar|eliminar|borrar)$/i;

/** The first group is what comes before the thread's number, which tells two forums on one site apart. */
export const NUMBERED_THREAD = [
  /^(.*\/)(?:viewtopic|showthread|showtopic|topic|thread)\.php\?(?:.*[&;])?(?:t|tid|id|threadid)=(\d+)/,
  /^(.*\/)showthread\.php[?/](\d+)/,
  /^(.*\/)[^/]*[?&;](?:topic|showtopic)[=,](\d+)/,
  /^(.*?[/?])threads\/(?:[^/]*\.)?(\d+)(?:[/?&]|$)/,
  /^(.*?\/)t\/(?:[^/]*[^/\d][^/]*\/)?(\d+)(?:[/?]|$)/,
  /^(.*?[/?])(?:topic|thread|threads|discussion|questions|d)\/(\d+)(?:-(?!\d)|\/(?!\d+(?:\/|$))|\?|$)/,
  /^(.*\/)thread-(\d+)(?:-(?:page|post)-\d+)?\.html/,
  /^(.*\/)[^/]*-t(\d+)(?:[-s]\d+)?\.html/,
];

export const THREAD_URL =
  /[/?](threads?|topics?|t|discussions?|questions?|posts?|articles?|story|thema|sujet|tema)[/-][^/]|viewt(opic|hread)|showt(hread|opic)|[?&](topic|thread|tid)=|\/(19|20)\d\d\/\d\d\/(\d\d\/)?[^/]*[a-z]/i;

export const FRONT_PAGE = /^\/(index\.\w+|page\/\d+\/?)?$/;

export const LISTING_URL =
  /viewforum|forumdisplay|showforum|[?&](board|fid|cat)=|[/?](forums?|boards?|c|categor(y|ies)|tags?|tagged)([/-][^/]*){0,2}\/?$|\/(archives?|blog|news|latest|discussions|questions)(\/page\/\d+)?\/?$|\/(19|20)\d\d(\/\d\d)?\/?$/i;

/** The part of a URL that says which page of a thread or listing it is. The first group is the number. */
export const PAGE_MARKERS = [
  /[?&;](?:page|paged|pg|pagenum|cpage|seite|pagina|start|offset|st)=(\d+)/i,
  /\/(?:page|seite|pagina|comment-page)[-/]?(\d+)(?:\.html)?(?=[/?&]|$)/i,
  /\/p(\d+)$(?<=\/discussion\/\d+\/[^/]+\/p\d+)/,
  /\.(?<=[?&;](?:topic|board)=\d+\.)(\d+)/,
  /[-_]page[-_]?(\d+)(?=\.html?$|\/?$)/i,
];

export const NEXT_TEXT =
  /^[\s›»→>]*(next( page)?|older( posts| entries)?|weiter|nächste( seite)?|(page )?suivante?|(página )?siguiente|successiv[ao]|próxima|volgende|далее|[›»→>])[\s›»→>]*$/i;
