// Loads a model on first use, once per process. If the model is unavailable, the `UserError` is passed to `warn` once
// and becomes the result. Any other failure is thrown, and the next call tries again.
import { UserError } from "../../schemas/errors.ts";

export function loadOnce<T>(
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
