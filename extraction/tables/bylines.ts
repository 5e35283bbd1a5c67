/** Words that precede a name. */
export const BYLINE_PREFIX =
  /^(?:(?:written|posted|published|authored|submitted|story|words|text|article|started|created)\s+)?(?:by|author|von|par|por|door|autor|auteur)(?:\s*:\s*|\s+|$)/i;

/** Words that follow a name. */
export const BYLINE_SUFFIX = /(?:^|\s+)(?:says|said|wrote|writes|sagt|schrieb|dit|a écrit|dice|escribió)\s*:?$/i;

/** Labels and buttons that sit where a name might. */
export const NOT_A_NAME =
  /^(?:(?:view |show )?profile?|posts?|messages?|reply|quote|report|share|likes?|edit|top|joined|online|offline|author|op|(?:senior |junior |new |active |well-known )?member|(?:send )?(?:pm|private message|e-?mail)|website|www|find|follow|more|by|on|at|in|from|von|par|por|re|permalink|beiträge|mensajes|(?:original poster|(?:thread|topic) starter)|about(?: the author| us| me)?|read more|member ?list|advert\w*|anzeige|werbung|publici\w+|log ?in|home|contact(?: us)?|(?:see|view) all\b.*|skip to.*|facebook|twitter|linkedin|instagram|bluesky|written|posted|published|updated)\W*$|^[^\p{L}]*$|:$|^#\d|^re:|^\d[\d.,]*k? \p{L}+$|^https?:/iu;

export const PERSONAL_NAME = /^\p{Lu}\p{Ll}+ (?:(?:\p{Lu}\.|van|von|de|der|\p{Lu}\p{Ll}+) )?\p{Lu}[\p{L}'’-]+$/u;

/** Lines of a byline that name someone other than the author. */
export const OTHER_ROLE = /review|fact.?check|edit(ed|or)|photo|illustrat|verified/i;

/** Names of `<meta>` elements, in lower case and from the most trusted down. */
export const AUTHOR_META = [
  "author",
  "article:author",
  "parsely-author",
  "sailthru.author",
  "dc.creator",
  "dcterms.creator",
  "citation_author",
  "byl",
];

export const DATE_META = [
  "article:published_time",
  "datepublished",
  "og:published_time",
  "og:article:published_time",
  "article:published",
  "parsely-pub-date",
  "citation_publication_date",
  "citation_date",
  "publish-date",
  "publish_date",
  "publishdate",
  "published_time",
  "pubdate",
  "sailthru.date",
  "dc.date.issued",
  "dcterms.issued",
  "dcterms.created",
  "dc.date",
  "date",
];
