import { type JSX, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Status, Totals } from "../api.ts";
import { ActionButton, Announce, ExportDialog, SeedsDialog } from "./actions.tsx";
import { Alert, Empty } from "./components.tsx";
import { type Loaded, useLoaded } from "./requests.ts";
import { linkTo, STATS_MS, useRoute, type ViewProps } from "./route.ts";
import { Images } from "./views/images.tsx";
import { Overview } from "./views/overview.tsx";
import { Posts, Thread } from "./views/posts.tsx";
import { DeadLetters, Rejections } from "./views/rejections.tsx";
import { Sites } from "./views/sites.tsx";

const STATUS_MS = 1000;
const ANNOUNCEMENT_MS = 8000;

/** A view with a label has a tab. */
const VIEWS: { name: string; label?: string; under?: string; View(props: ViewProps): JSX.Element }[] = [
  { name: "overview", label: "Overview", View: Overview },
  { name: "sites", label: "Sites", View: Sites },
  { name: "posts", label: "Posts", View: Posts },
  { name: "thread", under: "posts", View: Thread },
  { name: "images", label: "Images", View: Images },
  { name: "rejections", label: "Rejections", View: Rejections },
  { name: "dead-letters", label: "Dead letters", View: DeadLetters },
];

function App(): JSX.Element {
  const { view, parameters } = useRoute();
  const status = useLoaded<Status>("status", STATUS_MS);
  const totals = useLoaded<Totals>("totals", STATS_MS);
  const [dialog, setDialog] = useState<"seeds" | "export" | null>(null);
  const [announced, setAnnounced] = useState<{ message: string } | null>(null);
  const main = useRef<HTMLElement>(null);
  const viewBefore = useRef(view);
  const current = VIEWS.find(({ name }) => name === view);

  // Moves the focus to the new view, for keyboards and screen readers.
  useEffect(() => {
    if (viewBefore.current === view) return;
    viewBefore.current = view;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [view]);
  useEffect(() => {
    const timer = setTimeout(() => setAnnounced(null), ANNOUNCEMENT_MS);
    return () => clearTimeout(timer);
  }, [announced]);

  return (
    <Announce.Provider value={(message) => setAnnounced({ message })}>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="bar">
        <span class="brand">
          <img src="icon.svg" alt="" /> gleaner
        </span>
        <nav aria-label="Views">
          {VIEWS.filter(({ label }) => label).map(({ name, label }) => (
            <a key={name} href={linkTo(name)} aria-current={name === (current?.under ?? view) ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <div class="tools">
          <Activity of={status} />
          <button type="button" onClick={() => setDialog("export")}>
            Export
          </button>
          <button type="button" class="primary" onClick={() => setDialog("seeds")}>
            Add seeds
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <Alert message={status.error} />
        {current ? (
          <current.View {...{ parameters, totals }} status={status.value} />
        ) : (
          <Empty>There is no such view.</Empty>
        )}
      </main>
      {dialog === "seeds" && <SeedsDialog status={status.value} onClose={() => setDialog(null)} />}
      {dialog === "export" && <ExportDialog site={parameters.site} onClose={() => setDialog(null)} />}
      <output class="toast">{announced?.message}</output>
    </Announce.Provider>
  );
}

function Activity({ of: { value, error } }: { of: Loaded<Status> }): JSX.Element | null {
  if (error) return <span class="badge blocked">no answer</span>;
  if (!value) return null;
  return (
    <>
      <span class={`badge activity ${value.isRunning ? "working" : ""}`}>
        {value.isRunning ? "running" : "not running"}
      </span>
      {value.job && (
        <ActionButton name="stop" label={`Stop the ${value.job}`}>
          Stop
        </ActionButton>
      )}
    </>
  );
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  const search = document.querySelector<HTMLInputElement>("input[type=search]");
  if (event.key !== "/" || isTyping || !search) return;
  event.preventDefault();
  search.select();
  search.focus();
});

render(<App />, document.body);
