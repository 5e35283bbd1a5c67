export interface ImageSource {
  url: string;
  /** Its width in pixels or its pixel density, whichever the set gives. */
  size: number;
}

/** Splits a `srcset` as the HTML standard does: a URL runs to the next white space, so it may hold commas. */
export function parseSrcset(srcset: string): ImageSource[] {
  const sources: ImageSource[] = [];
  const next = /[^\s,]\S*/g;
  for (let match = next.exec(srcset); match; match = next.exec(srcset)) {
    let url = match[0];
    let descriptor = "";
    if (url.endsWith(",")) while (url.endsWith(",")) url = url.slice(0, -1);
    else {
      const comma = srcset.indexOf(",", next.lastIndex);
      const end = comma < 0 ? srcset.length : comma;
      descriptor = srcset.slice(next.lastIndex, end);
      next.lastIndex = end;
    }
    sources.push({ url, size: Number.parseFloat(descriptor) || 1 });
  }
  return sources;
}
