import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Picture, PictureGroup } from "../../api.ts";
import { type Closable, Dialog, Heading, ListEnd, Only, Outward, Problem, SearchBox, SiteFilter } from "../parts.tsx";
import { useListed } from "../requests.ts";
import { type Shown, threadLink } from "../route.ts";
import { counted, fileSize } from "../wording.ts";

export function Images({ parameters: { q, site, only } }: Shown): JSX.Element {
  const list = useListed<PictureGroup>(q ? "searchPictures" : "pictures", { q, site, only });
  return (
    <>
      <Heading title="Images">
        <Only only={only} choices={{ faces: "With faces", duplicates: "With duplicates" }} />
        <SiteFilter site={site} />
        <SearchBox label="Search images" q={q} />
      </Heading>
      <ul class="gallery" aria-label="Images" data-rows>
        {list.value?.map((group) => (
          <PictureTile key={group.original} picture={group} copies={group.copies} />
        ))}
      </ul>
      <ListEnd list={list}>{q || only || site ? "No image matches." : "No images yet."}</ListEnd>
    </>
  );
}

/** The server lists no more copies than this. */
const MOST_COPIES = 100;

/** The boxes are in the picture's upright pixels, and their frame is fitted exactly as the picture is. */
function Framed({ picture, folder }: { picture: Picture; folder: "images" | "thumbnails" }): JSX.Element {
  const { sha256, alt, width, height, faces } = picture;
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

export function PictureTile({ picture, copies = 0 }: { picture: Picture; copies?: number }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { width, height, faces } = picture;
  return (
    <li>
      <button type="button" class="picture" onClick={() => setOpen(true)}>
        <Framed picture={picture} folder="thumbnails" />
        <span class="caption">
          <small>
            {width} × {height}
          </small>
          {faces && faces.length > 0 && <span class="badge complete">{counted(faces.length, "face")}</span>}
          {copies > 0 && <span class="badge paused">{copiesText(copies)}</span>}
        </span>
      </button>
      {isOpen && <PictureDialog first={picture} onClose={() => setOpen(false)} />}
    </li>
  );
}

function copiesText(count: number): string {
  return count === 1 ? "1 copy" : `${count}${count >= MOST_COPIES ? "+" : ""} copies`;
}

function kinship({ sha256, original }: Picture, at: number): string {
  if (sha256 !== original) return "near copy";
  return at === 0 ? "original" : "exact copy";
}

function PictureDialog({ first, onClose }: Closable & { first: Picture }): JSX.Element {
  const { value: group = [], error } = useListed<Picture>("copies", { original: first.original });
  const [picture, choose] = useState(first);
  const { alt, width, height, format, bytes, faces, sha256, original, url, post } = picture;
  const unexamined = sha256 === original ? "Not examined" : "Only the original is examined";
  return (
    <Dialog title={alt || "Image"} wide onClose={onClose}>
      <div class="enlarged">
        <Framed picture={picture} folder="images" />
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
            <Outward url={url} />
          </dd>
          <dt>Shown in</dt>
          <dd>{post ? <a href={threadLink(post)}>A post on {post.site}</a> : "No post: it was a seed"}</dd>
          <dt>SHA-256</dt>
          <dd class="path">{sha256}</dd>
        </dl>
      </div>
      <Problem message={error} />
      {group.length > 1 && (
        <ul class="gallery copies" aria-label="Duplicate group">
          {group.map((copy, at) => (
            <li key={copy.url}>
              <button type="button" class="picture" aria-pressed={copy.url === url} onClick={() => choose(copy)}>
                <Framed picture={copy} folder="thumbnails" />
                <small class="caption">
                  {kinship(copy, at)}, {copy.width} × {copy.height}
                </small>
              </button>
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}
