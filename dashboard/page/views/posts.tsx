import type { JSX } from "preact";
import type { Excerpt } from "../../api.ts";
import { SearchBox, SiteFilter } from "../filters.tsx";
import { Heading, ListEnd } from "../parts.tsx";
import { useListed } from "../requests.ts";
import { threadLink } from "../route.ts";
import { counted, day } from "../wording.ts";
import type { Shown } from "./view.ts";

export function Posts({ parameters: { q, site } }: Shown): JSX.Element {
  const list = useListed<Excerpt>(q ? "searchPosts" : "threads", { q, site });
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
            <p dir="auto">{q ? marked(row.text, q) : row.text}</p>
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
function marked(text: string, sought: string): (string | JSX.Element)[] {
  const words = sought.match(/[\p{L}\p{N}]{2,}/gu);
  if (!words) return [text];
  const pattern = new RegExp(`(?<![a-z])(${words.sort((a, b) => b.length - a.length).join("|")})`, "iu");
  return text.split(pattern).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part));
}
