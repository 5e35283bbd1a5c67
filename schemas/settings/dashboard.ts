import { z } from "zod";
import { listOf, orNone, setting, text, wholeNumber } from "./define.ts";

export const DASHBOARD_SETTINGS = {
  uiHost: setting({
    parser: text,
    default: "127.0.0.1",
    placeholder: "HOST",
    help: "Where the dashboard listens. Anywhere but on loopback it needs a token",
    kept: "never",
  }),
  uiPort: setting({
    parser: orNone(wholeNumber(0, 65_535)),
    default: null,
    placeholder: "PORT",
    help: "The dashboard's port. Unless set, 4536 or else any free one",
    kept: "never",
  }),
  uiNames: setting({
    parser: listOf(z.string().regex(/^[\w.-]+$/, { error: "expected host names, without scheme or port" })),
    default: [],
    placeholder: "NAME,...",
    help: "Other host names by which the dashboard is reached, as through a proxy. It then needs a token",
    kept: "never",
  }),
  uiToken: setting({
    parser: orNone(z.string().regex(/^[\w.~-]{16,}$/, { error: "expected at least 16 letters, digits or hyphens" })),
    default: null,
    placeholder: "TOKEN",
    help: "The dashboard's token. Where one is needed and none is set, a random one is printed",
    kept: "never",
    secret: true,
  }),
};
