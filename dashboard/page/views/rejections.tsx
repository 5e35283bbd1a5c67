import type { JSX } from "preact";
import type { ReasonCount, Rejected } from "../../api.ts";
import { ReplayButton } from "../actions.tsx";
import { Empty, ExternalLink, Heading, ListEnd, Pending, SiteFilter } from "../components.tsx";
import { numeral } from "../format.ts";
import { useLoaded, usePagedList, withQuery } from "../requests.ts";
import { linkTo, STATS_MS, type ViewProps } from "../route.ts";

export function Rejections({ parameters: { site, reason } }: ViewProps): JSX.Element {
  const loaded = useLoaded<ReasonCount[]>(withQuery("reasons", { site }), STATS_MS);
  const reasons = loaded.value ?? [];
  const chosen = reasons.find((each) => each.reason === reason) ?? reasons[0];
  return (
    <>
      <Heading title="Rejections">
        <SiteFilter site={site} />
      </Heading>
      <Pending of={loaded} />
      {loaded.value && !chosen && <Empty>Nothing has been left out.</Empty>}
      {chosen && (
        <div class="split">
          <nav class="card reasons" aria-label="Reasons">
            {reasons.map(({ reason, count }) => (
              <a key={reason} href={linkTo("rejections", { site, reason })} aria-current={reason === chosen.reason}>
                <span>{reason}</span> <b>{numeral(count)}</b>
                <i style={{ width: `${(100 * count) / (reasons[0]?.count ?? 1)}%` }} />
              </a>
            ))}
          </nav>
          <section>
            <h2>{chosen.reason}</h2>
            <p class="note">{chosen.meaning}.</p>
            <RejectedList reason={chosen.reason} site={site} empty="None is left." />
          </section>
        </div>
      )}
    </>
  );
}

export function DeadLetters({ parameters: { site }, status, totals }: ViewProps): JSX.Element {
  const count = totals.value?.deadLetters;
  return (
    <>
      <Heading title="Dead letters">
        <SiteFilter site={site} />
        {Boolean(count) && <ReplayButton processor="dead-letters" status={status} />}
      </Heading>
      <p class="note">Records that a processor kept failing on. A replay tries them again.</p>
      <RejectedList key={count === 0} reason="dead-letter" site={site} empty="There are no dead letters." />
    </>
  );
}

function RejectedList({ reason, site, empty }: { reason: string; site?: string; empty: string }): JSX.Element {
  const list = usePagedList<Rejected>("rejections", { reason, site });
  return (
    <>
      <ul class="card rejected" data-rows>
        {list.value?.map(({ site, url, kind, detail }) => (
          <li key={`${site} ${url} ${kind} ${detail}`}>
            <ExternalLink url={url} />
            <span class="badge">{kind}</span>
            {detail && <p dir="auto">{detail}</p>}
          </li>
        ))}
      </ul>
      <ListEnd list={list}>{empty}</ListEnd>
    </>
  );
}
