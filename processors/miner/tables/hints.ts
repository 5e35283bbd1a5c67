/**
 * What the words of a class, id, role or itemprop say about an element. Each pattern is tested against one name,
 * lower-cased and with its words parted by hyphens: `postAuthor_name` is `post-author-name`.
 */
export const HINT_PATTERNS = {
  author:
    /author|user-?name|poster|\bnick|byline|pseudo|auteur|\bautor|creator|member-?name|display-?name|^(user|fn|by)$/,
  date: /(?<!up|vali|candi)date|time(?!line|r)|publish|posted|created|datum|fecha/,
  signature: /signat|\bsig\b|\bsigs?-?(line|text|block|nature)|firma\b/,
  quote: /quote|zitat|citation|\bcita\b/,
  avatar: /avatar|user-?(pic|photo|image|icon)|profile-?(pic|photo|image|img)|author-?(pic|photo|image|img)/,
  smiley: /smil(ie|ey)|emoji|emoticon/,
  comment: /comment(?!ary)|disqus|kommentar|comentario/,
  hidden: /^(hidden|hide|d-none|invisible)$|sr-only|screen-reader|visually-?hidden|hidden-?visually|sr-?text/,
  advert: /\b(ads?|adv|dfp|gpt)\b|advert|adsense|adsby|sponsor|taboola|outbrain/,
};
