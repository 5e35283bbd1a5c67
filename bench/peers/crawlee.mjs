// Crawlee's CheerioCrawler, taking links and the title: crawlee.mjs INSTALL_FOLDER URL...
import { createRequire } from "node:module";

const [folder, ...seeds] = process.argv.slice(2);
const { CheerioCrawler, Configuration, LogLevel, log } = createRequire(`${folder}/`)("@crawlee/cheerio");
log.setLevel(LogLevel.ERROR);

async function requestHandler({ $, request, enqueueLinks, pushData }) {
  await pushData({ url: request.url, title: $("title").text() });
  await enqueueLinks({ strategy: "same-origin" });
}

// It is spared its slow climb to full concurrency, and the writing of its queue to disk.
const options = { requestHandler, minConcurrency: 40, maxConcurrency: 40 };
await new CheerioCrawler(options, new Configuration({ persistStorage: false })).run(seeds);
