import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ImageGroup, ImageInfo } from "../../api.ts";
import type { Closable } from "../components.tsx";
import { Alert, Dialog, ExternalLink, Heading, ListEnd, OnlyFilter, SearchBox, SiteFilter } from "../components.tsx";
import { counted, fileSize } from "../format.ts";
import { usePagedList } from "../requests.ts";
import { threadLink, type ViewProps } from "../route.ts";

export function Images({ parameters: { q, site, only } }: ViewProps): JSX.Element {
  const list = usePagedList<ImageGroup>(q ? "searchPictures" : "pictures", { q, site, only });
  return (
    <>
      <Heading title="Images">
        <OnlyFilter only={only} choices={{ faces: "With faces", duplicates: "With duplicates" }} />
        <SiteFilter site={site} />
        <SearchBox label="Search images" q={q} />
      </Heading>
      <ul class="gallery" aria-label="Images" data-rows>
        {list.value?.map((group) => (
          <ImageTile key={group.original} image={group} copies={group.copies} />
        ))}
      </ul>
      <ListEnd list={list}>{q || only || site ? "No image matches." : "No images yet."}</ListEnd>
    </>
  );
}

/** The server lists no more copies than this. */
const MAX_COPIES = 100;

/** Face boxes are in the upright image's pixels, and the SVG is scaled exactly as the image is. */
function ImageWithFaces({ image, folder }: { image: ImageInfo; folder: "images" | "thumbnails" }): JSX.Element {
  const { sha256, alt, width, height, faces } = image;
  return (
    <span class="framed">
      <img src={`${folder}/${sha256}`} alt={alt || "No description"} loading="lazy" />
      <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
        {faces?.map(({ x, y, width, height }) => (
          <rect key={`${x} ${y}`} class="face" {...{ x, y, width, height }} />
        ))}
      </svg>
    </span>
  );
}

export function ImageTile({ image, copies = 0 }: { image: ImageInfo; copies?: number }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { width, height, faces } = image;
  return (
    <li>
      <button type="button" class="picture" onClick={() => setOpen(true)}>
        <ImageWithFaces image={image} folder="thumbnails" />
        <span class="caption">
          <small>
            {width} × {height}
          </small>
          {faces && faces.length > 0 && <span class="badge complete">{counted(faces.length, "face")}</span>}
          {copies > 0 && <span class="badge paused">{copiesText(copies)}</span>}
        </span>
      </button>
      {isOpen && <ImageDialog first={image} onClose={() => setOpen(false)} />}
    </li>
  );
}

function copiesText(count: number): string {
  return count === 1 ? "1 copy" : `${count}${count >= MAX_COPIES ? "+" : ""} copies`;
}

function copyKind({ sha256, original }: ImageInfo, at: number): string {
  if (sha256 !== original) return "near copy";
  return at === 0 ? "original" : "exact copy";
}

function ImageDialog({ first, onClose }: Closable & { first: ImageInfo }): JSX.Element {
  const { value: group = [], error } = usePagedList<ImageInfo>("copies", { original: first.original });
  const [image, choose] = useState(first);
  const { alt, width, height, format, bytes, faces, sha256, original, url, post } = image;
  const unexamined = sha256 === original ? "Not examined" : "Only the original is examined";
  return (
    <Dialog title={alt || "Image"} wide onClose={onClose}>
      <div class="enlarged">
        <ImageWithFaces image={image} folder="images" />
        <dl>
          <dt>File</dt>
          <dd>
            {width} × {height}, {format.toUpperCase()}, {fileSize(bytes)}
          </dd>
          <dt>Faces</dt>
          <dd>
            {faces ? faces.map(({ score }) => `${Math.round(score * 100)}% sure`).join(", ") || "None" : unexamined}
          </dd>
          <dt>From</dt>
          <dd>
            <ExternalLink url={url} />
          </dd>
          <dt>Shown in</dt>
          <dd>{post ? <a href={threadLink(post)}>A post on {post.site}</a> : "No post: it was a seed"}</dd>
          <dt>SHA-256</dt>
          <dd class="path">{sha256}</dd>
        </dl>
      </div>
      <Alert message={error} />
      {group.length > 1 && (
        <ul class="gallery copies" aria-label="Duplicate group">
          {group.map((copy, at) => (
            <li key={copy.url}>
              <button type="button" class="picture" aria-pressed={copy.url === url} onClick={() => choose(copy)}>
                <ImageWithFaces image={copy} folder="thumbnails" />
                <small class="caption">
                  {copyKind(copy, at)}, {copy.width} × {copy.height}
                </small>
              </button>
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}
