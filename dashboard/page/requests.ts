import { useEffect, useRef, useState } from "preact/hooks";
import type { Done, Paged } from "../api.ts";

export type Parameters = Partial<Record<string, string | null>>;

export function withQuery(path: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function request<T>(path: string, init: RequestInit): Promise<T> {
  const response = await fetch(`api/${path}`, init).catch(() => {
    throw new Error("The dashboard does not answer. Is gleaner still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Makes everything that polls reload at once. */
const changes = new EventTarget();

export async function act(name: string, body: object = {}): Promise<string> {
  const headers = { "content-type": "application/json" };
  const { message } = await request<Done>(name, { method: "POST", headers, body: JSON.stringify(body) });
  changes.dispatchEvent(new Event("change"));
  return message;
}

export interface Loaded<T> {
  value?: T | undefined;
  error?: string | undefined;
}

/** With `everyMs` it polls while the tab is visible. After a failure the last value is kept. */
export function useLoaded<T>(path: string, everyMs?: number): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { path?: string }>({});
  useEffect(() => {
    let timer = 0;
    let current = new AbortController();
    const stop = (): void => {
      clearTimeout(timer);
      current.abort();
    };
    async function load(): Promise<void> {
      stop();
      current = new AbortController();
      const { signal } = current;
      try {
        setState({ path, value: await request<T>(path, { signal }) });
      } catch (error) {
        if (signal.aborted) return;
        setState((last) => ({ ...(last.path === path && last), path, error: messageOf(error) }));
      }
      if (everyMs && !document.hidden) timer = setTimeout(load, everyMs);
    }
    const mounted = new AbortController();
    if (everyMs) {
      changes.addEventListener("change", load, { signal: mounted.signal });
      document.addEventListener("visibilitychange", load, { signal: mounted.signal });
    }
    load();
    return () => {
      mounted.abort();
      stop();
    };
  }, [path, everyMs]);
  return state.path === path ? state : {};
}

export interface PagedList<Row> extends Loaded<Row[]> {
  notes: string[];
  /** Null at the end of the list. */
  more: (() => Promise<void>) | null;
}

/** A list that loads a page at a time. It polls only while it is empty, so that rows do not move under the reader. */
export function usePagedList<Row>(name: string, parameters: Parameters): PagedList<Row> {
  const path = withQuery(name, parameters);
  const [state, setState] = useState<{ path?: string; loaded?: Paged<Row>; error?: string }>({});
  const currentPath = useRef(path);
  currentPath.current = path;
  const { loaded, error } = state.path === path ? state : ({} as typeof state);

  async function load(before?: Paged<Row>): Promise<void> {
    try {
      const added = await request<Paged<Row>>(withQuery(name, { ...parameters, after: before?.next ?? null }), {});
      const rows = [...(before?.rows ?? []), ...added.rows];
      if (currentPath.current === path) setState({ path, loaded: { ...added, rows } });
    } catch (failure) {
      if (currentPath.current === path) setState({ path, loaded: before, error: messageOf(failure) });
    }
  }

  useEffect(() => void load(), [path]);
  useEffect(() => {
    const timer = loaded?.rows.length === 0 && !parameters.q ? setTimeout(() => load(), 3000) : 0;
    return () => clearTimeout(timer);
  }, [loaded]);
  return { value: loaded?.rows, error, notes: loaded?.notes ?? [], more: loaded?.next ? () => load(loaded) : null };
}
