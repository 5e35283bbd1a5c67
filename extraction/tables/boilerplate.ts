/** Phrases of a page's furniture. The article model learns how much each kind counts. */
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
