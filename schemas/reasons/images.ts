export const IMAGE_REASONS = {
  "not-an-image": "The bytes are not JPEG, PNG, WebP, GIF or AVIF",
  "image-corrupt": "The image is cut short or cannot be decoded",
  "image-too-small": "A side of the image is shorter than --min-image-side",
  "too-many-pixels": "The image has more pixels than --max-image-megapixels",
  "image-placeholder": "The URL redirects to a picture that stands in for a missing one",
  "no-face": "--faces require is set, and no face was found in the image",
  "has-face": "--faces exclude is set, and a face was found in the image",
  "not-examined": "--faces is set, and the detector has not examined the image",
} as const;
