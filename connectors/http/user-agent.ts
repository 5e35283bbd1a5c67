import manifest from "../../package.json" with { type: "json" };

export function userAgent(contact: string | null): string {
  return `gleaner/${manifest.version}${contact ? ` (+${contact})` : ""}`;
}
