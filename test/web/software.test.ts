import { existsSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { closedPort } from "../support/closed-port.ts";
import { seededRandom } from "../support/forum.ts";
import { embeddedProject, fromRoot, launch, PATIENTLY } from "../support/gleaner.ts";
import { scratch } from "../support/scratch.ts";
import { pythonWith } from "../support/tools.ts";

const WORDS = "beans compost frost hoe leeks mulch onions rain seedlings slugs soil spade trellis weeds".split(" ");
const PEOPLE = ["marrow", "quince", "sorrel", "tansy", "yarrow"];
const ACCEPTED = ["--rate", "0", "--no-images", "--render", "never"];

/** Threads of 1 to 10 posts, each with words of its own. */
function knownThreads(count) {
  const random = seededRandom(7);
  const word = () => WORDS[Math.floor(random() * WORDS.length)];
  const sentence = () =>
    `The ${word()} did better than the ${word()} once the ${word()} had gone, so I kept the ${word()}.`;
  return Array.from({ length: count }, (_, thread) => ({
    title: `About ${WORDS[thread % WORDS.length]} in plot ${thread + 1}`,
    posts: Array.from({ length: 1 + ((thread * 3) % 10) }, (_, at) => ({
      author: PEOPLE[(thread + 2 * at) % PEOPLE.length],
      date: new Date(Date.UTC(2024, thread % 12, 3 + at + thread, 9 + at, 17)).toISOString(),
      text: `${sentence()} ${sentence()} ${at === 0 ? `${sentence()} ${sentence()} ` : ""}Note ${at} of plot ${thread} ends here.`,
    })),
  }));
}

async function succeeds(program, args, env = {}) {
  const { code, stdout, stderr } = await launch(program, args, { env }).ended;
  expect(code, `${program}: ${stdout}${stderr}`).toBe(0);
}

async function wordpress(env) {
  const [folder, script] = [env.SITE_FOLDER, fromRoot("test/web/software/wordpress.php")];
  const own = ["--no-defaults", `--datadir=${folder}/db`, `--user=${userInfo().username}`];
  await succeeds("mariadb-install-db", [...own, "--auth-root-authentication-method=normal", "--skip-test-db"]);
  launch("/usr/sbin/mariadbd", [...own, "--skip-networking", `--socket=${folder}/db.sock`]);
  await expect.poll(() => existsSync(`${folder}/db.sock`), PATIENTLY).toBe(true);
  return {
    fill: () => succeeds("php", [script], env),
    serve: () =>
      launch("php", ["-d", "opcache.enable_cli=1", "-S", new URL(env.SITE_URL).host, "-t", folder, script], { env }),
  };
}

function machina(site) {
  const [script, env] = [fromRoot("test/web/software/machina_site.py"), { ...site, ...pythonWith("machina") }];
  return {
    fill: () => succeeds("python3", [script, "fill"], env),
    serve: () => launch("python3", [script, "serve"], { env }),
  };
}

/** Dates are compared to the minute where the page shows one, and otherwise by the day. */
function expectExactly(rows, threads) {
  const known = new Map(threads.flatMap(({ posts }) => posts.map((post) => [post.text, post])));
  const said = (text, author, date) => `${author} | ${date} | ${text.length} characters to ${text.slice(-40)}`;
  const found = rows.map(({ text, author, date }) => {
    const isRight = date && known.get(text)?.date.startsWith(date.slice(0, 16));
    return said(text, author, isRight ? known.get(text).date : date);
  });
  expect(found.sort()).toEqual([...known.values()].map(({ text, author, date }) => said(text, author, date)).sort());
}

// Needs Debian's wordpress, its two themes, php-cli, php-mysql, php-xml and mariadb-server. See docs/crawling.md.
describe.runIf(process.env.GLEANER_TEST_SOFTWARE)(
  "software that others wrote",
  { tags: "tools", timeout: 900_000 },
  () => {
    test.for([
      ["WordPress with a classic theme", wordpress, "twentytwentyone"],
      ["WordPress with a block theme", wordpress, "twentytwentythree"],
      ["django-machina", machina, ""],
    ])(
      "%s gives every post once, with its author and date, and a refresh adds a new reply",
      async ([, install, theme]) => {
        const env = { SITE_FOLDER: scratch(), SITE_URL: `http://127.0.0.1:${await closedPort()}`, SITE_THEME: theme };
        const site = await install(env);
        const threads = knownThreads(12);
        const fill = () => {
          writeFileSync(join(env.SITE_FOLDER, "known.json"), JSON.stringify(threads));
          return site.fill();
        };
        await fill();
        site.serve();
        await expect.poll(() => fetch(env.SITE_URL).then(({ status }) => status), PATIENTLY).toBe(200);

        const project = embeddedProject();
        console.log(await project.ok("crawl", env.SITE_URL, ...ACCEPTED));
        expectExactly(await project.rows("posts"), threads);

        const reply = {
          author: "tansy",
          date: "2025-03-14T10:17:00.000Z",
          text: "A late reply, about the leeks and how they did.",
        };
        threads[1].posts.push(reply);
        await fill();
        const { sites } = await project.json("crawl", "--refresh");
        expect(sites).toMatchObject([{ state: "complete", changes: { added: 1, changed: 0, removed: 0 } }]);
        expectExactly(await project.rows("posts"), threads);
      },
    );
  },
);
