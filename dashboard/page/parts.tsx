import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Listed, Loaded } from "./requests.ts";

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

/** A crawled address. Only the web's own schemes become links, and nothing is sent until one is followed. */
export function Outward({ url, children }: Children & { url: string }): JSX.Element {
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

export function Problem({ message }: { message: string | null | undefined }): JSX.Element | null {
  return message ? (
    <p class="notice bad" role="alert">
      {message}
    </p>
  ) : null;
}

export function Pending({ of: { value, error } }: { of: Loaded<unknown> }): JSX.Element | null {
  if (error || value !== undefined) return <Problem message={error} />;
  return (
    <p class="empty loading" role="status">
      Loading… <span>The first look at a large project reads its whole log.</span>
    </p>
  );
}

/** What goes below a list: that it loads, fails, is empty, or has more. */
export function ListEnd({ list, children }: Children & { list: Listed<unknown> }): JSX.Element {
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
