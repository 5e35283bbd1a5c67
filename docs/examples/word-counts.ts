import { crawl, defineProcessor, posts } from "gleaner";

const data = "word-counts-data";

// Keyed by page, so a record that comes twice counts once.
const words = new Map<string, number>();
const counter = defineProcessor({
  name: "word-counter",
  input: "posts",
  process(page) {
    words.set(page.url, page.posts.flatMap((post) => post.text.split(/\s+/)).length);
  },
});

const { sites } = await crawl({ data, seeds: process.argv.slice(2), maxPages: 100, processors: [counter] });
for (const site of sites) console.log(`${site.site} is ${site.state}, with ${site.posts} posts`);
for (const [url, count] of words) console.log(`${count} words on ${url}`);

for await (const post of posts({ data })) console.log(`${post.author}: ${post.text.slice(0, 60)}`);
