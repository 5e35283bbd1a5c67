import { orNone, setting, text } from "./define.ts";

export const IMAGE_SETTINGS = {
  models: setting({
    parser: orNone(text),
    default: null,
    placeholder: "DIR",
    help: "Take models from this folder instead of Hugging Face",
    kept: "folder",
    path: true,
  }),
};
