// The dashboard's HTTP routes: the page's files, images, the JSON API, downloads and actions.
import { readFile } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { formatOf } from "../connectors/images/pixels.ts";
import type { Project } from "../project/open.ts";
import { contentKey, thumbnailKey } from "../schemas/blob-keys.ts";
import { messageOf, UserError } from "../schemas/errors.ts";
import type { Settings } from "../schemas/settings/index.ts";
import { createActions } from "./actions.ts";
import type { Done, Status } from "./api.ts";
import { download, EXPORT_CHOICES, planDownload } from "./download.ts";
import { flowMeter } from "./flow-meter.ts";
import { type AccessPolicy, guard } from "./guard.ts";
import type { JobRunner } from "./job-runner.ts";
import { ProjectStats } from "./project-stats.ts";
import type { QueryPools } from "./query-pools.ts";

const MAX_BODY_BYTES = 2_000_000;

const LISTS = ["threads", "thread", "pictures", "copies", "rejections", "searchPosts", "searchPictures"] as const;

const FILES = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/main.js": ["main.js", "text/javascript; charset=utf-8"],
  "/main.css": ["main.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

const SELF = ["'self'"];
const NONE = ["'none'"];
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    ...{ scriptSrc: SELF, styleSrc: SELF, imgSrc: SELF, connectSrc: SELF, formAction: SELF },
    ...{ defaultSrc: NONE, baseUri: NONE, frameAncestors: NONE },
    // The browser then refuses to turn any string into markup.
    requireTrustedTypesFor: ["'script'"],
  },
  // Under `no-referrer`, a browser may send `Origin: null` to the page's own server.
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

type Served = { Bindings: HttpBindings };

export interface RouteDependencies {
  project: Project;
  overrides: Partial<Settings>;
  queries: QueryPools;
  jobs: JobRunner;
}

export function createRoutes(
  { project, overrides, queries, jobs }: RouteDependencies,
  access: AccessPolicy,
): Hono<Served> {
  const stats = new ProjectStats(project, queries);
  const measureFlow = flowMeter(project);
  const app = new Hono<Served>().use(HEADERS, guard(access), async (context, next) => {
    context.header("cache-control", "no-store");
    await next();
  });

  for (const [path, [file, type]] of Object.entries(FILES)) {
    const read = (): Promise<string> => readFile(new URL(`./page/${file}`, import.meta.url), "utf8");
    app.get(path, async (context) => context.body(await read(), 200, { "content-type": type }));
  }

  for (const [folder, keyOf] of Object.entries({ images: contentKey, thumbnails: thumbnailKey })) {
    app.get(`/${folder}/:sha256{[0-9a-f]{64}}`, async (context) => {
      const bytes = await (await project.blobs()).get(keyOf(context.req.param("sha256")));
      // Large pages are in the same store, and must never be served as anything.
      const format = bytes && formatOf(bytes);
      if (!format) return context.notFound();
      const headers = { "content-type": `image/${format}`, "cache-control": "private, max-age=600" };
      return context.body(new Uint8Array(bytes), 200, headers);
    });
  }

  app.get("/api/status", async (context) => {
    const flow = await measureFlow();
    const data = resolve(project.settings.state.current.data);
    const isRunning = jobs.job !== null || flow.stages.some(({ workers }) => workers > 0);
    const name = relative(".", data).startsWith("..") ? data : relative(".", data) || data;
    return context.json({ ...flow, job: jobs.job, failure: jobs.failure, isRunning, project: name } satisfies Status);
  });
  app.get("/api/totals", async (context) => context.json(await stats.totals()));
  app.get("/api/sites", async (context) => context.json(await stats.sites(context.req.query())));
  app.get("/api/reasons", async (context) => context.json(await stats.reasons(context.req.query("site"))));
  for (const name of LISTS) {
    app.get(`/api/${name}`, async (context) => {
      const { value, isPartial } = await queries.run(name, context.req.query());
      if (!isPartial) return context.json(value);
      // Counting folds the rest. If that fails, the page is told when it asks for the totals.
      stats.totals().catch(() => {});
      return context.json({ ...value, notes: ["The log is still being read, so this list is not whole yet."] });
    });
  }

  app.get("/api/formats", (context) => context.json(EXPORT_CHOICES));
  app.get("/download", async (context) => {
    const { plan, name, type } = planDownload(context.req.query());
    const headers = { "content-type": type, "content-disposition": `attachment; filename="${name}"` };
    if (context.req.method === "HEAD") return context.body(null, 200, headers);
    // Piped by hand, so that a failure cuts the connection and the browser does not keep a short file.
    const { outgoing } = context.env;
    const { signal } = context.req.raw;
    outgoing
      .writeHead(200, { ...headers, "cache-control": "no-store", "x-content-type-options": "nosniff" })
      .flushHeaders();
    await pipeline(download(overrides, plan, signal), outgoing).catch((error: unknown) => {
      if (error instanceof UserError && !signal.aborted) project.logger.error(error.message);
    });
    return RESPONSE_ALREADY_SENT;
  });

  const limit = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: (context) => context.text("That is over 2 MB. Give a long list to: gleaner seed --seeds FILE", 413),
  });
  for (const [name, act] of Object.entries(createActions(project, jobs, stats))) {
    app.post(`/api/${name}`, limit, async (context) =>
      context.json({ message: await act(await context.req.json().catch(() => null)) } satisfies Done),
    );
  }

  return app.onError((error, context) => {
    if (error instanceof UserError) return context.text(error.message, 400);
    project.logger.debug({ err: error }, `The dashboard failed on ${context.req.path}`);
    return context.text(messageOf(error), 500);
  });
}
