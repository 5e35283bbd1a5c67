/** Refuses a key that could name something outside the store, or that a folder and S3 would read differently. */
export function checkKey(key: string): string {
  if (!/^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/.test(key)) throw new Error(`${JSON.stringify(key)} is not a valid blob key`);
  return key;
}
