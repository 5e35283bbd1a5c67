import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf, messageOf, UserError } from "../../schemas/errors.ts";
import { avatarDrawing, DRAWINGS, IMAGES, rasterize } from "./images.ts";
import { avatarPath, FORBIDDEN_PATH, imagePath, layout, PAGES } from "./pages.ts";
import { MEMBERS } from "./threads.ts";

export { DEMO_FACTS } from "./facts.ts";

const HOST = "127.0.0.1";

interface File {
  type: string;
  body: string | Buffer;
}

const html = (body: string): File => ({ type: "text/html; charset=utf-8", body });

const NOT_FOUND = html(layout("Not found", "<p>There is no such page.</p>"));

async function siteFiles(): Promise<Map<string, File>> {
  const files = new Map<string, File>([...PAGES].map(([path, page]) => [path, html(page)]));
  files.set(FORBIDDEN_PATH, html(layout("Committee", "<p>Crawlers are asked to stay out of this forum.</p>")));
  files.set("/robots.txt", { type: "text/plain", body: `User-agent: *\nDisallow: ${FORBIDDEN_PATH}\n` });
  const draw = async (path: string, svg: string, width?: number): Promise<void> => {
    files.set(path, {
      type: path.endsWith(".png") ? "image/png" : "image/jpeg",
      body: await rasterize(svg, path, width),
    });
  };
  await Promise.all([
    ...Object.entries(IMAGES).map(([name, { drawing, width }]) => draw(imagePath(name), DRAWINGS[drawing], width)),
    ...Object.entries(MEMBERS).map(([handle, { colour }]) => draw(avatarPath(handle), avatarDrawing(colour))),
  ]);
  return files;
}

/** Serves the demo forum on loopback. Port 0 takes any free one. */
export async function serveDemo(port: number): Promise<{ url: string; close(): Promise<void> }> {
  const files = await siteFiles();
  const server = createServer((request, response) => {
    const file = files.get(request.url?.split("?", 1)[0] ?? "");
    const { type, body } = file ?? NOT_FOUND;
    response.writeHead(file ? 200 : 404, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
  });
  await once(server.listen(port, HOST), "listening").catch((cause: unknown) => {
    const why = codeOf(cause) === "EADDRINUSE" ? "another program is using that port" : messageOf(cause);
    throw new UserError(`Cannot serve the demo on ${HOST}:${port}: ${why}`, { cause });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
