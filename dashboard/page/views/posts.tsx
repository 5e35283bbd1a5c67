import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Excerpt, ThreadPost } from "../../api.ts";
import { ExternalLink, Heading, ListEnd, SearchBox, SiteFilter } from "../components.tsx";
import { counted, day } from "../format.ts";
import { usePagedList } from "../requests.ts";
import { linkTo, threadLink, type ViewProps } from "../route.ts";
import { ImageTile } from "./images.tsx";

export function Posts({ parameters: { q, site } }: ViewProps): JSX.Element {
  const list = usePagedList<Excerpt>(q ? "searchPosts" : "threads", { q, site });
  return (
    <div class="reading">
      <Heading title="Posts">
        <SiteFilter site={site} />
        <SearchBox label="Search posts" q={q} />
      </Heading>
      <ol class="card excerpts" data-rows>
        {list.value?.map((row) => (
          <li key={row.postId}>
            <a dir="auto" href={threadLink({ ...row, postId: q && row.postId })}>
              {row.title || "Untitled"}
            </a>
            {row.posts !== undefined && <span class="badge">{counted(row.posts, "post")}</span>}
            <p dir="auto">{q ? highlight(row.text, q) : row.text}</p>
            <small class="facts">
              {[row.author, row.date && day(row.date), row.site].map((fact) => fact && <bdi key={fact}>{fact}</bdi>)}
            </small>
          </li>
        ))}
      </ol>
      <ListEnd list={list}>{q ? "No post matches." : "No posts yet."}</ListEnd>
    </div>
  );
}

/** The words hold only letters and digits, so none is read as part of the pattern. */
function highlight(text: string, query: string): (string | JSX.Element)[] {
  const words = query.match(/[\p{L}\p{N}]{2,}/gu);
  if (!words) return [text];
  const pattern = new RegExp(`(?<![a-z])(${words.sort((a, b) => b.length - a.length).join("|")})`, "iu");
  return text.split(pattern).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part));
}

export function Thread({ parameters: { site = "", threadId = "", at } }: ViewProps): JSX.Element {
  const list = usePagedList<ThreadPost>("thread", { site, threadId, at });
  const [first] = list.value ?? [];
  return (
    <div class="reading">
      <p class="facts">
        <a href={linkTo("posts")}>Posts</a>
        <a href={linkTo("posts", { site })}>{site}</a>
        {at && <a href={threadLink({ site, threadId })}>From the start</a>}
      </p>
      <Heading title={first?.title || "Thread"} />
      <ol class="thread" data-rows>
        {list.value?.map((post) => (
          <Post key={post.id} post={post} isTarget={post.id === at} />
        ))}
      </ol>
      <ListEnd list={list}>The project holds no such thread.</ListEnd>
    </div>
  );
}

function Post({ post, isTarget }: { post: ThreadPost; isTarget: boolean }): JSX.Element {
  const { author, date, url, keywords, pictures } = post;
  const element = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isTarget) element.current?.focus();
  }, [isTarget]);
  const letters = [...(author || "?")];
  const hue = letters.reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  return (
    <li ref={element} class={`card post ${isTarget ? "sought" : ""}`} tabIndex={-1}>
      <header>
        <span class="initial" aria-hidden="true" style={{ "--hue": String(hue) }}>
          {letters[0]?.toUpperCase()}
        </span>
        <bdi class="author">{author || "Unknown author"}</bdi>
        <small class="facts">
          {date && <bdi title={date}>{day(date)}</bdi>}
          <ExternalLink url={url}>Source</ExternalLink>
        </small>
      </header>
      <div class="text">{passages(post)}</div>
      {pictures.length > 0 && (
        <ul class="gallery">
          {pictures.map((image) => (
            <ImageTile key={image.url} image={image} />
          ))}
        </ul>
      )}
      {keywords.map((keyword) => (
        <span key={keyword} class="badge complete">
          {keyword}
        </span>
      ))}
    </li>
  );
}

/** The text, with its quotations set apart. One within another is part of the outer one. */
function passages({ text, quotes }: ThreadPost): JSX.Element[] {
  const parts: JSX.Element[] = [];
  let from = 0;
  function add(Tag: "p" | "blockquote", until: number): void {
    const passage = text.slice(from, Math.max(from, until)).replace(/^\n+/, "").trimEnd();
    if (passage) parts.push(<Tag dir="auto">{passage}</Tag>);
    from = Math.max(from, until);
  }
  for (const { start, end } of quotes.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    add("p", start);
    add("blockquote", end);
  }
  add("p", text.length);
  return parts;
}
