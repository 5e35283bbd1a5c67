/** Where lazy loaders and lightboxes keep an image's URL, from the largest copy down. */
export const FULL_SIZE_ATTRIBUTES = [
  "data-orig-file",
  "data-full-url",
  "data-full-src",
  "data-fullsize",
  "data-zoom-image",
  "data-large-file",
];
export const SRCSET_ATTRIBUTES = ["data-srcset", "data-lazy-srcset", "srcset"];
export const SOURCE_ATTRIBUTES = [
  "data-src",
  "data-lazy-src",
  "data-original",
  "data-lazy",
  "data-url",
  "data-echo",
  "src",
];
export const BACKGROUND_ATTRIBUTES = ["data-bg", "data-background-image"];

/** Names of `<meta>` elements, most trusted first. */
export const IMAGE_META = ["og:image", "og:image:url", "twitter:image"];

export const IMAGE_FILE = /\.(jpe?g|png|gif|webp|avif)([?#]|$)/i;
export const ATTACHMENT_URL = /[/?]attachments?\/|attachment\.php|download\/file\.php|action=dlattach/i;

/** Pages about an image whose URLs end like the image's own. */
export const IMAGE_PAGE = /\/wiki\/\w+:|\/blob\//;

/** Placeholders that a lazy loader replaces. */
export const PLACEHOLDER_URL =
  /\/(blank|spacer|pixel|clear|transparent|lazy|loading|placeholder|1x1)[\w-]{0,16}\.(gif|png|jpg)/i;

/** Avatars, smilies, logos, buttons, adverts and counters. */
export const DECORATION_URL =
  /avatar|\/(smilies|smileys?|emoji|emoticons?|icons?|buttons?|ranks?|badges?|ads?|adserver|banners|styles|themes|style_images)\/|[/_-](logo|favicon|sprite)s?([/_.-]|\d)|\/icon_\w+\.gif|doubleclick\.net|googlesyndication|amazon-adsystem|facebook\.com\/tr|\.svg(\?|$)/i;

/** Sides at or under this many pixels belong to an icon. */
export const ICON_SIDE = 48;

/** From a scaled copy's URL to a guess at the original's. */
export const FULL_SIZE_GUESSES: [scaled: RegExp, original: string][] = [
  // WordPress
  [/-\d{2,4}x\d{2,4}(\.(?:jpe?g|png|gif|webp))(?=\?|$)/i, "$1"],
  [/(\/wp-content\/[^?]+)\?(?:w|h|resize|fit)=.*$/, "$1"],
  // Blogger
  [/\/(?:s\d{2,4}|w\d{2,4}-h\d{2,4})(?:-[a-z]+)*\/([^/]+)$/, "/s0/$1"],
  // Invision
  [/\.thumb\.(?:jpe?g|png|gif)(\.[0-9a-f]{32})?(\.\w+)$/, "$2"],
  // MediaWiki
  [/\/thumb(\/\w\/\w\w\/[^/]+)\/\d+px-[^/]+$/, "$1"],
  // Drupal
  [/\/styles\/[\w-]+\/public\/([^?]+).*$/, "/$1"],
  // phpBB, vBulletin and SMF
  [/((?:file|attachment)\.php\?.*)&(?:t|thumb)=1/, "$1"],
];

export const MEDIA_FILE = /\.(mp4|m4v|webm|mov|ogv|mp3|m4a|ogg|oga|opus|wav|flac|m3u8)([?#]|$)/i;
export const PLAYER_URL =
  /^(https?:)?\/\/([\w-]+\.)*(youtube(-nocookie)?\.com\/(embed|watch|shorts|v)|youtu\.be\/|vimeo\.com\/|dailymotion\.com\/|soundcloud\.com\/|spotify\.com\/embed|twitch\.tv\/|streamable\.com\/|wistia\.(com|net)\/|bandcamp\.com\/)/i;
