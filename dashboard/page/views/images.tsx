import type { JSX } from "preact";
import type { PictureGroup } from "../../api.ts";
import { Only, SearchBox, SiteFilter } from "../filters.tsx";
import { Heading, ListEnd } from "../parts.tsx";
import { PictureTile } from "../pictures.tsx";
import { useListed } from "../requests.ts";
import type { Shown } from "./view.ts";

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
