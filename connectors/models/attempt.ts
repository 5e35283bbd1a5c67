import { UserError } from "../../schemas/errors.ts";

/**
 * Gets a model at its first use, once per process. A model that cannot be had resolves to the `UserError` that says
 * why, and `warn` hears of it once. Any other failure is thrown, and the next call tries again.
 */
export function attemptOnce<T>(
  get: (stopping?: AbortSignal) => Promise<T>,
  warn?: (message: string) => void,
): (stopping?: AbortSignal) => Promise<T | UserError> {
  let attempt: Promise<T | UserError> | undefined;
  return (stopping) => {
    attempt ??= get(stopping).catch((error: unknown) => {
      if (error instanceof UserError) {
        warn?.(error.message);
        return error;
      }
      attempt = undefined;
      throw error;
    });
    return attempt;
  };
}
