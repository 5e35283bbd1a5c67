import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Paged, Site } from "../api.ts";
import { type Loaded, type PagedList, useLoaded } from "./requests.ts";
import { updateQuery } from "./route.ts";

type Children = { children?: ComponentChildren };

export function Heading({ title, children }: Children & { title: string }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · gleaner`;
  }, [title]);
  return (
    <div class="heading">
      <h1 dir="auto">{title}</h1>
      {children}
    </div>
  );
}

/** A crawled URL. Only HTTP and HTTPS become links, and no request is sent until one is followed. */
export function ExternalLink({ url, children }: Children & { url: string }): JSX.Element {
  if (!/^https?:\/\//i.test(url)) return <span class="url">{children ?? url}</span>;
  return (
    <a class="url" href={url} target="_blank" rel="noopener noreferrer">
      {children ?? url}
    </a>
  );
}

export function Empty({ children }: Children): JSX.Element {
  return <p class="empty">{children}</p>;
}

export function Alert({ message }: { message: string | null | undefined }): JSX.Element | null {
  return message ? (
    <p class="notice bad" role="alert">
      {message}
    </p>
  ) : null;
}

export function Pending({ of: { value, error } }: { of: Loaded<unknown> }): JSX.Element | null {
  if (error || value !== undefined) return <Alert message={error} />;
  return (
    <p class="empty loading" role="status">
      Loading… <span>The first look at a large project reads its whole log.</span>
    </p>
  );
}

export function ListEnd({ list, children }: Children & { list: PagedList<unknown> }): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  async function more({ currentTarget }: JSX.TargetedMouseEvent<HTMLElement>): Promise<void> {
    if (isBusy) return;
    const rows = currentTarget.parentElement?.querySelector("[data-rows]");
    const shown = rows?.childElementCount ?? 0;
    setBusy(true);
    await list.more?.();
    setBusy(false);
    requestAnimationFrame(() => rows?.children[shown]?.querySelector<HTMLElement>("a, button")?.focus());
  }
  return (
    <>
      <Pending of={list} />
      {list.value?.length === 0 && <Empty>{children}</Empty>}
      {list.notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {list.more && (
        <button type="button" class="more" aria-busy={isBusy} onClick={more}>
          Show more
        </button>
      )}
    </>
  );
}

export interface Closable {
  onClose(): void;
}

/** The browser's own dialog, which traps the focus, closes on Escape and gives the focus back. */
export function Dialog({
  title,
  wide,
  onClose,
  children,
}: Children & Closable & { title: string; wide?: boolean }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : ""} aria-labelledby={id} onClose={onClose}>
      <h2 id={id} dir="auto">
        {title}
      </h2>
      {children}
      <button type="button" class="close" aria-label="Close" onClick={() => dialog.current?.close()}>
        ×
      </button>
    </dialog>
  );
}

export function SearchBox({ label, q = "" }: { label: string; q?: string }): JSX.Element {
  function search(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    updateQuery({ q: String(new FormData(event.currentTarget).get("q")).trim(), after: null });
  }
  return (
    <form class="search" onSubmit={search}>
      <input
        type="search"
        name="q"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        // Uncontrolled, or each update from the server would undo the typing.
        defaultValue={q}
        ref={(input) => {
          if (input && document.activeElement !== input && input.dataset.q !== q) input.value = q;
          if (input) input.dataset.q = q;
        }}
        onInput={({ currentTarget }) => currentTarget.value === "" && updateQuery({ q: null })}
      />
      <button type="submit">Search</button>
    </form>
  );
}

/** Lists only the first page of sites. The Sites view links to the others. */
export function SiteFilter({ site = "" }: { site?: string }): JSX.Element | null {
  const listed = useLoaded<Paged<Site>>("sites").value?.rows.map((row) => row.site) ?? [];
  const names = [...new Set(site ? [...listed, site] : listed)];
  if (names.length < 2 && !site) return null;
  return (
    <select aria-label="Site" value={site} onChange={({ currentTarget }) => updateQuery({ site: currentTarget.value })}>
      <option value="">All sites</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function OnlyFilter({ only = "", choices }: { only?: string; choices: Record<string, string> }): JSX.Element {
  return (
    <fieldset class="segments" aria-label="Show">
      {Object.entries({ "": "All", ...choices }).map(([value, label]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === only}
          onClick={() => updateQuery({ only: value, after: null })}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}
