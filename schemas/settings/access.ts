import { z } from "zod";
import { siteNamed } from "../url.ts";
import { fromJson, orNone, setting, text, wholeNumber } from "./define.ts";

/** gleaner always sends its own User-Agent, and the HTTP client controls the others. */
const RESERVED =
  /^(user-agent|host|connection|keep-alive|upgrade|expect|range|content-length|(accept|transfer)-encoding|proxy-.*|if-.*)$/i;

const name = z.string().regex(/^[\w-]+$/);
const value = z.union([z.string(), z.number().transform(String)]).pipe(z.string().regex(/^[\t -~]*$/));

/** No message quotes a name or a value, since a typo can put a secret in either. */
const headers = z
  .preprocess(fromJson, z.unknown())
  .transform((input, context) => {
    const parsed = z.record(z.string().refine(siteNamed), z.record(name, value)).safeParse(input);
    if (parsed.success) return parsed.data;
    context.addIssue("expected a mapping from each site, such as forum.example.org, to header names and ASCII values");
    return z.NEVER;
  })
  .refine((bySite) => !Object.values(bySite).some((input) => Object.keys(input).some((key) => RESERVED.test(key))), {
    error: "User-Agent and the headers that steer the exchange cannot be set; --contact adds to the User-Agent",
  });

const proxy = z.string().refine((url) => /^https?:\/\/[^/]+\/?$/.test(url) && URL.canParse(url), {
  error: "expected http(s)://[USER:PASSWORD@]HOST:PORT",
});

/** None of these goes on the settings topic, so each fetcher and downloader of a cluster is given its own. */
export const ACCESS_SETTINGS = {
  cookies: setting({
    parser: orNone(text),
    default: null,
    placeholder: "FILE",
    help: "A Netscape cookies.txt from your browser; only its path is remembered",
    kept: "folder",
    path: true,
  }),
  headers: setting({
    parser: headers,
    default: {},
    placeholder: "JSON",
    help: "Request headers for each site, sent to that site alone",
    kept: "never",
    secret: true,
  }),
  proxy: setting({
    parser: orNone(proxy),
    default: null,
    placeholder: "URL",
    help: "An HTTP or HTTPS proxy for every request to a site",
    kept: "never",
    secret: true,
  }),
  browser: setting({
    parser: orNone(text),
    default: null,
    placeholder: "FILE",
    help: "The Chromium or Chrome to render with; found on PATH unless set",
    kept: "folder",
    path: true,
  }),
  browserPages: setting({
    parser: wholeNumber(1, 32),
    default: 2,
    placeholder: "N",
    help: "Pages that one fetcher renders at once",
    kept: "never",
  }),
};
