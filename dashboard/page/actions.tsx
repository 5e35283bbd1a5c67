import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { ExportChoice, Status } from "../api.ts";
import { Alert, type Closable, Dialog } from "./components.tsx";
import { act, messageOf, useLoaded, withQuery } from "./requests.ts";

/** Shows what an action did, or why it did not. */
export const Announce = createContext((_message: string): void => {});

interface ActionProps {
  name: string;
  body?: object;
  label?: string;
  children: ComponentChildren;
}

export function ActionButton({ name, body, label, children }: ActionProps): JSX.Element {
  const announce = useContext(Announce);
  const [isBusy, setBusy] = useState(false);
  async function run(): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    announce(await act(name, body).catch(messageOf));
    setBusy(false);
  }
  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button type="button" class="small" aria-label={label} aria-busy={isBusy} onClick={run}>
      {children}
    </button>
  );
}

/** A dialog whose fields are the action's body. If the action is refused, it shows why and keeps the fields. */
function ActionDialog({ name, title, onClose, children }: ActionProps & Closable & { title: string }): JSX.Element {
  const announce = useContext(Announce);
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  async function submit(event: JSX.TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (state.isBusy) return;
    const form = event.currentTarget;
    setState({ isBusy: true });
    try {
      announce(await act(name, Object.fromEntries(new FormData(form))));
      form.closest("dialog")?.close();
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        {children}
        <Alert message={state.problem} />
        <button type="submit" class="primary" aria-busy={state.isBusy}>
          {title}
        </button>
      </form>
    </Dialog>
  );
}

export function SeedsDialog({ status, onClose }: Closable & { status?: Status }): JSX.Element {
  return (
    <ActionDialog name="seeds" title="Add seeds" onClose={onClose}>
      <label>
        One URL a line
        <textarea name="text" rows={6} required spellcheck={false} placeholder="https://forum.example.org/" />
      </label>
      <p class="note">
        {status?.isRunning
          ? "The processors that are running will take them up."
          : "Nothing is running, so this starts a crawl here, which also takes up any unfinished site."}{" "}
        A private or loopback address is refused unless it was given in a terminal.
      </p>
    </ActionDialog>
  );
}

export function ReplayButton({ processor, status }: { processor: string; status?: Status }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="small" aria-label={`Replay ${processor}…`} onClick={() => setOpen(true)}>
        Replay…
      </button>
      {isOpen && (
        <ActionDialog name="replay" title={`Replay ${processor}`} onClose={() => setOpen(false)}>
          <input type="hidden" name="processor" value={processor} />
          <p>
            {processor === "dead-letters" ? "The dead letters of every site are" : "What is stored is"} processed again
            with the project's present settings, and the results replace the earlier ones. No request goes to any site.
          </p>
          <p class="note">
            {status?.isRunning ? "The processors that are running will do it." : "Nothing is running, so it runs here."}
          </p>
        </ActionDialog>
      )}
    </>
  );
}

export function ExportDialog({ site, onClose }: Closable & { site?: string }): JSX.Element {
  const announce = useContext(Announce);
  const { value: choices = [], error } = useLoaded<ExportChoice[]>("formats");
  const [what, setWhat] = useState("posts");
  const [problem, setProblem] = useState<string>();

  /** The server checks the request first, since a browser does not say why a download was refused. */
  async function submit(event: JSX.TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    const options = Object.fromEntries(fields.filter(([, value]) => value));
    try {
      announce(await act("export", options));
      Object.assign(document.createElement("a"), { href: withQuery("download", options), download: "" }).click();
      form.closest("dialog")?.close();
    } catch (failure) {
      setProblem(messageOf(failure));
    }
  }

  return (
    <Dialog title="Export" onClose={onClose}>
      <form onSubmit={submit}>
        <div class="pair">
          <label>
            Rows
            <select name="what" value={what} onChange={({ currentTarget }) => setWhat(currentTarget.value)}>
              {[...new Set(choices.flatMap(({ of }) => of))].map((kind) => (
                <option key={kind}>{kind}</option>
              ))}
            </select>
          </label>
          <label>
            Format
            <select name="format">
              {choices
                .filter(({ of }) => of.includes(what))
                .map(({ format, title }) => (
                  <option key={format} value={format}>
                    {title}
                  </option>
                ))}
            </select>
          </label>
          <Field label="Sites" name="site" placeholder="all" defaultValue={site} />
          <Field label="Keywords" name="keywords" placeholder="any" />
          <Field label="Since" name="since" placeholder="2024 or 2024-05-31" />
          <Field label="Until" name="until" placeholder="now" />
        </div>
        <label class="tick">
          <input type="checkbox" name="share" value="true" />
          <span>
            For sharing: hash names and URLs, mask contacts, blur faces. <small>It does not guarantee anonymity.</small>
          </span>
        </label>
        <Alert message={problem ?? error} />
        <button type="submit" class="primary">
          Download
        </button>
      </form>
    </Dialog>
  );
}

interface FieldProps {
  label: string;
  name: string;
  placeholder: string;
  defaultValue?: string;
}

function Field({ label, ...input }: FieldProps): JSX.Element {
  return (
    <label>
      {label}
      <input {...input} />
    </label>
  );
}
