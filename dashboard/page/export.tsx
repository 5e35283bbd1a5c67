import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { ExportChoice } from "../api.ts";
import { Announce } from "./actions.tsx";
import { type Closable, Dialog, Problem } from "./parts.tsx";
import { act, messageOf, useLoaded, withQuery } from "./requests.ts";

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
    const asked = Object.fromEntries(fields.filter(([, value]) => value));
    try {
      announce(await act("export", asked));
      Object.assign(document.createElement("a"), { href: withQuery("download", asked), download: "" }).click();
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
        <Problem message={problem ?? error} />
        <button type="submit" class="primary">
          Download
        </button>
      </form>
    </Dialog>
  );
}

function Field({
  label,
  ...input
}: {
  label: string;
  name: string;
  placeholder: string;
  defaultValue?: string;
}): JSX.Element {
  return (
    <label>
      {label}
      <input {...input} />
    </label>
  );
}
