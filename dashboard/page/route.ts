import { useEffect, useState } from "preact/hooks";
import type { Excerpt, Status, Totals } from "../api.ts";
import { type Loaded, type Parameters, withQuery } from "./requests.ts";

/** A view's whole state is in the URL, so it can be bookmarked and the back button works. */
export interface Route {
  view: string;
  parameters: Partial<Record<string, string>>;
}

export const linkTo = (view: string, parameters?: Parameters): string => withQuery(`#/${view}`, parameters);

export function threadLink({
  site,
  threadId,
  postId,
}: Pick<Excerpt, "site" | "threadId"> & { postId?: string }): string {
  return linkTo("thread", { site, threadId, at: postId });
}

function current(): Route {
  const [, view, query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { view: view || "overview", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function updateQuery(changed: Parameters): void {
  const { view, parameters } = current();
  location.hash = linkTo(view, { ...parameters, ...changed });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

export interface ViewProps {
  parameters: Route["parameters"];
  status: Status | undefined;
  totals: Loaded<Totals>;
}

/** The polling interval of project-wide stats. */
export const STATS_MS = 2000;
