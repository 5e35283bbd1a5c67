/**
 * Hints: what a class, id, role or itemprop suggests about an element's role. Each pattern is tested against one name
 * in kebab case: `postAuthor_name` is `post-author-name`. Each hint is one bit, so there can be at most 31.
 */
export const HINT_PATTERNS = {
  author:
    /author(?!i[tz])|user-?name|poster\b|\bnick|by-?line|pseudo|auteur|\bautor|creator|writer|(member|display)-?name|^(fn|by)$|(posted|written)-?by/,
  person: /user|member|profil|name\b|\bvcard|\bmembre|benutzer/,
  rank: /rank|(user|member|author)-?(title|group|level|banner|role|status|job|label)|badge|location|reputation|flair|\bjob|\brole\b|position/,
  date: /(?<!up|vali|candi)date|time(?!line|r|s\b)|publish(?!er)|posted|created|datum|fecha|\bage\b|\bago\b/,
  joined: /join|regist|since|last-?(seen|active|visit|post|reply)|(user|author|member)-?(extra|stat)/,
  edited: /edited|last-?edit|edit-?(by|note|reason|info|time|date|message)|modified|updated/,
  signature: /(?<![dr]e)signat|\b(user|post|forum)?sig(s|line|text|block)?\b|firma\b/,
  quote: /quote(?!-?(container|able))(?<!to-quote|select-quote)|zitat|citation|\bcita\b/,
  spoiler: /spoiler|collaps|accordion|\bfaq|\btab-?(pane|content)/,
  avatar: /avatar|(user|profile|author|member)-?(pic|photo|image|img|icon)|userphoto/,
  icon: /smil(ie|ey)|emoji|emoticon|logo\b|\bicons?\b|spinner|spacer|\bflag\b/,
  attachment: /attach|anhang|adjunto/,
  control:
    /\bbtn|button|toolbar|\bcontrols?\b|(\b|re|post|user)actions?\b|expand(-?link|$)|shrink-?link|\bvot(e|es|ing)\b|\blikes?\b|thanks|\breport\b|\breply-?link|dropdown|tooltip|toggle/,
  share: /\bshar(e|ing)|social|addthis|addtoany|\bfollow\b/,
  body: /content|body|\btext\b|text$|message|\bmsg|\bentry|cooked|prose|wrapper$|nachricht|\btexte?o?\b/,
  post: /post(?!er|al)|message|\bmsg|\brepl(y|ies)|answer|beitrag|mensaje|topic|thread|discussion/,
  article:
    /(article|entry|post|story|blog|news|rich|main)-?(body|content|text|inner)|^(article|story|prose|main)$|rte\b|wysiwyg|richtext/,
  comment: /comment(?!ary|s-(open|closed))|disqus|kommentar|comentario/,
  title: /title|headline|heading|subject|titre|titel/,
  meta: /\bmeta|\binfo\b|details|\btags?\b|categor/,
  caption: /caption|credit|copyright|legend/,
  navigation: /\bnav|menu|breadcrumb|paginat|pager|page-?nav|\btoc\b|table-of-content|\bskip\b/,
  aside:
    /(?<!(with|has|no|and|content|left|right)-)side-?bar|\baside|widget(?!-(container|wrap))(?<!elementor-widget)|complementary|\brail\b/,
  header: /header|masthead|\bhero|banner/,
  footer: /footer|contentinfo|colophon|disclaim|disclos|\blegal/,
  related:
    /related|recommend|similar|popular|trending|\bmore\b|latest|recent|teaser|(?<!(message|post|comment)-)\bcard|excerpt|preview|\bnext\b|\bprev/,
  promotion: /newsletter|subscri|sign-?up|\bcta\b|promo|call-?(out|to)|opt-?in|donat|\bform\b|login|paywall/,
  overlay: /cookie|consent|modal|popup|dialog|gdpr|overlay|notice|alert/,
  biography: /\bbio|about|author-?(box|desc|info|card|profile)/,
  hidden: /^(hidden|hide|d-none|invisible)$|sr-only|screen-?reader|visually-?hidden|hidden-?visually|sr-?text/,
  advert: /\b(ads?|adv|dfp|gpt)\b|advert|adsense|adsby|sponsor|taboola|outbrain/,
};

/** Names such as `has-sidebar` or `tag-news` give no hint: they do not say what the element is. */
export const MODIFIER_NAME = /^(has|no|with|without|is|tag|category|format|status)-|[:[]/;

/** Phrases typical of boilerplate. Each pattern is a feature of the block classifier. */
export const BOILERPLATE_PHRASES = [
  /^(related|read (more|also|next)|see also|also read|more (from|on|stories|like)|you (may|might)|recommended|further reading|popular|trending|latest|recent|next|previous|don.t miss|watch|mehr zum|lesen sie|lire aussi|à lire|leer más|te puede)/i,
  /subscri|newsletter|sign up|your inbox|follow us|click here|contact us|get started|free trial|abonn|suscr[ií]b/i,
  /©|copyright|all rights|privacy policy|terms of|cookie|affiliate|commission|disclaimer|disclosure/i,
  /^(share|tweet|print|email|comments?|leave a|advertisement|sponsored|tags?|filed under|categor|table of contents|contents|in this article|teilen|partager|compartir|anzeige|publicit)/i,
  /^(by|written by|posted|published|updated|last updated|author|about the author|reviewed|von|par|por)\b|min(ute)?s? read/i,
  /getty|shutterstock|reuters|photo( by|:|graph)|image( credit| source|:)|credit:|courtesy|source:|foto:/i,
  /^(references|sources|bibliography|footnotes|citations)|doi\b|et al\./i,
  /^(faqs?|frequently asked|conclusion|final thoughts|summary|key takeaways|bottom line)/i,
];
