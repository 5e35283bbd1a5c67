export const IMAGE_REASONS = {
  "not-an-image": "The bytes are not JPEG, PNG, WebP, GIF or AVIF",
  "image-corrupt": "The image is cut short or cannot be decoded",
} as const;
