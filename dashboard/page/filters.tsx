import type { JSX } from "preact";
import type { Site, Slice } from "../api.ts";
import { useLoaded } from "./requests.ts";
import { refine } from "./route.ts";

export function SearchBox({ label, q = "" }: { label: string; q?: string }): JSX.Element {
  function search(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    refine({ q: String(new FormData(event.currentTarget).get("q")).trim(), after: null });
  }
  return (
    <form class="search" onSubmit={search}>
      <input
        type="search"
        name="q"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        // Uncontrolled, or each new figure from the server would undo the typing.
        defaultValue={q}
        ref={(input) => {
          if (input && document.activeElement !== input && input.dataset.q !== q) input.value = q;
          if (input) input.dataset.q = q;
        }}
        onInput={({ currentTarget }) => currentTarget.value === "" && refine({ q: null })}
      />
      <button type="submit">Search</button>
    </form>
  );
}

/** It lists the first slice of sites. The view of sites links to any other. */
export function SiteFilter({ site = "" }: { site?: string }): JSX.Element | null {
  const listed = useLoaded<Slice<Site>>("sites").value?.rows.map((row) => row.site) ?? [];
  const names = [...new Set(site ? [...listed, site] : listed)];
  if (names.length < 2 && !site) return null;
  return (
    <select aria-label="Site" value={site} onChange={({ currentTarget }) => refine({ site: currentTarget.value })}>
      <option value="">All sites</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function Only({ only = "", choices }: { only?: string; choices: Record<string, string> }): JSX.Element {
  return (
    <fieldset class="segments" aria-label="Show">
      {Object.entries({ "": "All", ...choices }).map(([value, label]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === only}
          onClick={() => refine({ only: value, after: null })}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}
