import { expect } from "vitest";

/** The command failed with one line that matches, and with no stack trace. */
export function expectRefusal({ code, stderr }, message) {
  expect(stderr).toMatch(message);
  expect([code, stderr.trimEnd().split("\n").length]).toEqual([1, 1]);
}
