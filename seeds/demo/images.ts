// The demo's images, drawn as SVG. They use shapes only, so they look the same on a machine with no fonts.
import sharp from "sharp";

const [WIDTH, HEIGHT] = [640, 480];

const shape = (d: string, fill: string): string => `<path d="${d}" fill="${fill}"/>`;
const line = (d: string, stroke: string, width = 2): string =>
  `<path d="${d}" fill="none" stroke="${stroke}" stroke-width="${width}" stroke-linecap="round"/>`;
const oval = (x: number, y: number, rx: number, ry: number, fill: string): string =>
  `<ellipse cx="${x}" cy="${y}" rx="${rx}" ry="${ry}" fill="${fill}"/>`;
const placed = (x: number, y: number, scale: number, degrees: number, ...parts: string[]): string =>
  `<g transform="translate(${x} ${y}) rotate(${degrees}) scale(${scale})">${parts.join("")}</g>`;
const mirrored = (...parts: string[]): string => `${parts.join("")}<g transform="scale(-1 1)">${parts.join("")}</g>`;
const svg = (width: number, height: number, ...parts: string[]): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${parts.join("")}</svg>`;

function scene(top: string, bottom: string, ...parts: string[]): string {
  const stops = `<stop stop-color="${top}"/><stop offset="1" stop-color="${bottom}"/>`;
  const sky = `<linearGradient id="sky" x2="0" y2="1">${stops}</linearGradient>`;
  return svg(WIDTH, HEIGHT, sky, shape(`M0 0H${WIDTH}V${HEIGHT}H0Z`, "url(#sky)"), ...parts);
}

const cloud = (x: number, y: number, scale: number): string =>
  placed(x, y, scale, 0, oval(0, 0, 70, 20, "#fff"), oval(-20, -16, 30, 22, "#fff"), oval(20, -12, 26, 18, "#fff"));

const diamondKite = (one: string, other: string): string =>
  line("M0 90q30 30 0 60t0 60", one, 4) +
  shape("M0 -70L55 -20L0 90L-55 -20Z", one) +
  shape("M0 -70L55 -20H0ZM0 90L-55 -20H0Z", other) +
  line("M0 -70V90M-55 -20H55", "#3b2f25");

const boxCell = (y: number, colour: string): string =>
  placed(0, y, 1, 0, shape("M-60 0L0 -22L60 0V60L0 82L-60 60Z", colour), shape("M0 22L60 0V60L0 82Z", "#0004"));

const paintedFace = [
  oval(0, -30, 84, 88, "#2b1d16"),
  shape("M-30 70H30L36 118L90 136L0 190L-90 136L-36 118Z", "#c48b68"),
  shape("M-36 116Q0 146 36 116L96 136L0 190L-96 136Z", "#27406b"),
  mirrored(oval(70, 4, 11, 20, "#d39b78")),
  `<radialGradient id="skin"><stop offset=".5" stop-color="#efc3a0"/><stop offset="1" stop-color="#cf9672"/></radialGradient>`,
  oval(0, 0, 70, 96, "url(#skin)"),
  shape("M-72 -20Q-78 -104 0 -104Q78 -104 72 -20Q60 -62 20 -68Q-50 -66 -72 -20Z", "#2b1d16"),
  mirrored(
    oval(30, -13, 21, 13, "#a9704d55"),
    shape("M14 -10Q30 -23 46 -10Q30 -1 14 -10Z", "#f6f0ea"),
    oval(30, -11, 7, 7, "#35231a"),
    line("M14 -10Q30 -23 46 -10", "#2b1d16", 3),
    line("M13 -29Q32 -38 51 -28", "#3a281e", 6),
    line("M8 -8Q8 12 14 24", "#b9805d88", 4),
    oval(8, 29, 5, 3, "#7c4a34"),
  ),
  oval(0, 31, 14, 5, "#a9704d66"),
  shape("M-26 52Q0 42 26 52Q0 72 -26 52Z", "#b5564d"),
  line("M-26 52Q0 58 26 52", "#6b2a26"),
];

const FLEET_COLOURS = ["#d8342c", "#1d3f8f", "#f08a1c", "#20794a", "#7a2f96"];
const fleetKite = (n: number): string => diamondKite(FLEET_COLOURS[n % FLEET_COLOURS.length] ?? "#000", "#fbe9a7");
const repeat = (count: number, draw: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => draw(n)).join("");

export const DRAWINGS = {
  diamond: scene(
    "#5b9bd8",
    "#dcecf7",
    cloud(130, 110, 1.3),
    shape("M0 400Q160 320 340 410T640 390V480H0Z", "#4c8a3f"),
    line("M430 150Q300 340 90 420", "#fff"),
    placed(430, 150, 1.35, 20, diamondKite("#1f5c3a", "#f29d38")),
  ),
  rokkaku: scene(
    "#3f7fc4",
    "#b9d8ef",
    cloud(540, 380, 1.2),
    placed(270, 240, 1.1, 0, shape("M0 -200L150 -115V115L0 200L-150 115V-115Z", "#efe6d2"), ...paintedFace),
  ),
  box: scene(
    "#8794a3",
    "#e4e7ea",
    cloud(500, 90, 1.6),
    shape("M330 480L470 300L540 370L590 330L640 390V480Z", "#46544b"),
    placed(
      190,
      210,
      1.3,
      -25,
      line("M-60 -110V110M60 -110V110M0 -88V132", "#5b4023", 4),
      boxCell(-110, "#c62f2f"),
      boxCell(50, "#f2c230"),
    ),
  ),
  sledPlan: scene(
    "#1c4a86",
    "#1c4a86",
    repeat(16, (n) => line(`M${n * 40} 0V${HEIGHT}M0 ${n * 40}H${WIDTH}`, "#4672ab", 1)),
    shape("M160 40H400L520 160L400 440H160L40 160Z", "#dbe7f7"),
    line("M160 40V440M400 40V440", "#a5682a", 6),
    oval(230, 340, 30, 30, "#1c4a86"),
    oval(330, 340, 30, 30, "#1c4a86"),
    line("M580 40V440M565 40h30M565 440h30", "#fff"),
  ),
  beach: scene(
    "#79b8ea",
    "#f0f7fb",
    shape("M0 300H640V480H0Z", "#1f6591"),
    shape("M0 330Q280 340 470 480H0Z", "#ead7a2"),
    repeat(9, (n) => placed(60 + n * 65, 50 + ((n * 83) % 170), 0.3 + (n % 3) * 0.12, 15, fleetKite(n))),
  ),
  train: scene(
    "#35285e",
    "#f59b4c",
    oval(150, 390, 80, 80, "#ffeeb0"),
    shape("M0 410H640V480H0Z", "#1d1b33"),
    line("M580 430L100 50", "#fff", 1),
    repeat(8, (n) => placed(500 - n * 57, 366 - n * 45, 0.6 - n * 0.05, -20, fleetKite(n))),
  ),
  delta: scene(
    "#f6e3c0",
    "#9cc4d8",
    repeat(5, (n) => oval(n * 70, 470, 60, 150 - n * 25, "#27492f")),
    placed(
      390,
      170,
      1,
      12,
      shape("M0 -110L210 70L0 40L-210 70Z", "#54288a"),
      shape("M0 -110L70 50L0 40L-70 50Z", "#21b3a6"),
    ),
    line("M380 210Q350 380 420 480", "#555", 1),
  ),
};

export function avatarDrawing(colour: string): string {
  return svg(64, 64, shape("M0 0H64V64H0Z", colour), placed(34, 24, 0.26, 20, diamondKite("#fff", "#fff8")));
}

export interface DemoImage {
  drawing: keyof typeof DRAWINGS;
  alt: string;
  width?: number;
  faces?: number;
}

const TABLE = {
  "diamond.jpg": { drawing: "diamond", alt: "A green and orange diamond kite over a hill" },
  "rokkaku.jpg": { drawing: "rokkaku", alt: "A six-sided kite with a painted face", faces: 1 },
  "box.jpg": { drawing: "box", alt: "A red and yellow box kite under a grey sky" },
  "sled-plan.png": { drawing: "sledPlan", alt: "The outline of a sled kite on a grid" },
  "beach.jpg": { drawing: "beach", alt: "Nine kites above a beach" },
  "train.jpg": { drawing: "train", alt: "A train of kites at sunset" },
  "delta.jpg": { drawing: "delta", alt: "A purple delta kite above the trees" },
  "beach-small.jpg": { drawing: "beach", alt: "The beach picture at half the size", width: WIDTH / 2 },
  "show-entry.jpg": { drawing: "diamond", alt: "The diamond kite made from a tent" },
} satisfies Record<string, DemoImage>;

export type ImageName = keyof typeof TABLE;

/** By file name. Two that share a drawing are copies: exact at the same width, and resized otherwise. */
export const IMAGES: Record<ImageName, DemoImage> = TABLE;

export function rasterize(svg: string, name: string, width?: number): Promise<Buffer> {
  const image = sharp(Buffer.from(svg)).resize(width);
  return (name.endsWith(".png") ? image.png() : image.jpeg({ quality: 88 })).toBuffer();
}
