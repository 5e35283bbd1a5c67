import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch.ts";

/** A certificate that is its own authority, for a server on 127.0.0.1 and for a client. */
export function certificate() {
  const [cert, key, both] = ["cert", "key", "both"].map((name) => join(scratch(), `${name}.pem`));
  const subject = ["-subj", "/CN=gleaner", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "pipe",
  });
  writeFileSync(both, Buffer.concat([key, cert].map((file) => readFileSync(file))));
  return { cert, key, both };
}
