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

export const IMAGE_META = ["og:image", "og:image:url", "twitter:image"];
