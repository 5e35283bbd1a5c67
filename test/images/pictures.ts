import sharp from "sharp";

/** Repeatable numbers from 0 to 1. */
export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export const svg = (width, height, shapes) =>
  Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${shapes}</svg>`);

/** A PNG of coloured discs, another for each seed, with `extra` shapes on top. */
export function picture(seed, { width = 400, height = 300, extra = "" } = {}) {
  const random = randomFrom(seed);
  const upTo = (most) => Math.floor(random() * most);
  const colour = () => `rgb(${upTo(256)},${upTo(256)},${upTo(256)})`;
  const disc = () =>
    `<circle cx="${upTo(width)}" cy="${upTo(height)}" r="${10 + upTo(width / 5)}" fill="${colour()}"/>`;
  const shapes = `<rect width="100%" height="100%" fill="${colour()}"/>${Array.from({ length: 30 }, disc).join("")}`;
  return sharp(svg(width, height, shapes + extra))
    .png()
    .toBuffer();
}

const SEGMENTS = { a: "0 0h1", b: "1 0v1", c: "1 1v1", d: "0 2h1", e: "0 1v1", f: "0 0v1", g: "0 1h1" };
const DIGITS = ["abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd", "afgedc", "abc", "abcdefg", "abcdfg"];

/** Black seven-segment digits, `height` pixels tall, on a white label. Drawn from lines, so that no font is needed. */
export function label(digits, height, left = 20, top = 20) {
  const unit = height / 2;
  const glyphs = [...digits].map((digit, at) => {
    const path = [...DIGITS[digit]].map((segment) => `M${SEGMENTS[segment]}`).join("");
    const place = `translate(${left + unit * (1 + at * 1.6)} ${top + unit}) scale(${unit})`;
    return `<path d="${path}" transform="${place}" stroke="black" stroke-width="0.25" fill="none"/>`;
  });
  const size = `width="${unit * (2 + digits.length * 1.6)}" height="${height * 2}"`;
  return `<rect x="${left}" y="${top}" ${size} fill="white"/>${glyphs.join("")}`;
}
