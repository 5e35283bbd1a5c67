export const RUN_SETTINGS = "Settings of this run:";

/** Lets a list be given in several flags, of which only the last would otherwise count. */
export const repeated = (value: string, earlier?: string): string => (earlier ? `${earlier},${value}` : value);
