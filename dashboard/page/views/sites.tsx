import type { JSX } from "preact";
import type { Paged, Site } from "../../api.ts";
import { ActionButton } from "../actions.tsx";
import { Empty, Heading, OnlyFilter, Pending, SearchBox } from "../components.tsx";
import { counted, numeral } from "../format.ts";
import { useLoaded, withQuery } from "../requests.ts";
import { linkTo, STATS_MS, type ViewProps } from "../route.ts";

export function Sites({ parameters: { q, only, after }, status }: ViewProps): JSX.Element {
  const sites = useLoaded<Paged<Site>>(withQuery("sites", { q, only, after }), STATS_MS);
  const { rows = [], next } = sites.value ?? {};
  return (
    <>
      <Heading title="Sites">
        <OnlyFilter only={only} choices={{ trouble: "In trouble" }} />
        <SearchBox label="Find a site" q={q} />
      </Heading>
      {rows.length > 0 && (
        <div class="card scrolls">
          <table aria-label="Sites" class="stacks">
            <thead>
              <tr>
                <th>Site</th>
                <th>State</th>
                {["Pages", "Posts", "Posts a page", "Images", "Waiting", "Left out"].map((name) => (
                  <th key={name} class="figure">
                    {name}
                  </th>
                ))}
                <td />
              </tr>
            </thead>
            <tbody>
              {rows.map((site) => (
                <Row key={site.site} of={site} isRunning={status?.isRunning !== false} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      <Pending of={sites} />
      {sites.value && rows.length === 0 && <Empty>{q || only ? "No site matches." : "No sites yet."}</Empty>}
      {next && (
        <a class="button more" href={linkTo("sites", { q, only, after: next })} onClick={() => scrollTo(0, 0)}>
          Next sites
        </a>
      )}
    </>
  );
}

function notesOn({ trouble, limits, parked, failed }: Site): string[] {
  return [
    ...(trouble ? [`${trouble.reason}: ${trouble.detail}`] : []),
    ...limits.map((limit) => `Stopped at --${limit}`),
    ...(parked > 0 ? [`${counted(parked, "URL")} found by a replay, for the next crawl`] : []),
    ...(failed > 0 ? [`${counted(failed, "URL")} failed, to be tried by the next crawl`] : []),
  ];
}

function Row({ of: row, isRunning }: { of: Site; isRunning: boolean }): JSX.Element {
  const { site, pages, posts, images, waiting, paused } = row;
  const leftOut = Object.values(row.rejections).reduce((sum: number, count = 0) => sum + count, 0);
  const state = row.state === "crawling" && !isRunning ? "unfinished" : row.state;
  const cell = (label: string, count: number, view?: string): JSX.Element => (
    <td class="figure" data-label={label}>
      {view && count > 0 ? <a href={linkTo(view, { site })}>{numeral(count)}</a> : numeral(count)}
    </td>
  );
  const verb = paused ? "Resume" : "Pause";
  return (
    <tr>
      <th scope="row" class="wraps">
        {site}
        {notesOn(row).map((note) => (
          <small key={note}>{note}</small>
        ))}
      </th>
      <td class="state">
        <span class={`badge ${state}`}>{state}</span>
      </td>
      {cell("Pages", pages)}
      {cell("Posts", posts, "posts")}
      <td class="figure" data-label="Posts a page">
        {pages > 0 ? (posts / pages).toFixed(1) : "–"}
      </td>
      {cell("Images", images, "images")}
      {cell("Waiting", waiting)}
      {cell("Left out", leftOut, "rejections")}
      <td class="action">
        {(paused || row.state === "crawling") && (
          <ActionButton name="pause" body={{ site, paused: !paused }} label={`${verb} ${site}`}>
            {verb}
          </ActionButton>
        )}
      </td>
    </tr>
  );
}
