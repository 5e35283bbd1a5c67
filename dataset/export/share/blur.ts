// Blurs faces for `--share`. Each file goes through the detector again, because a duplicate has no stored faces and
// the stored ones may be filtered. Both the new and the stored boxes are blurred.
import { availableParallelism } from "node:os";
import sharp, { type Sharp } from "sharp";
import type { Size } from "../../../connectors/images/pixels.ts";
import { cropRegion, type FaceRules } from "../../../processors/detector/faces.ts";
import { type FaceModel, obtainFaceModel } from "../../../processors/detector/model.ts";
import { DETECT } from "../../../processors/detector/processor.ts";
import type { Box } from "../../../processors/detector/yunet.ts";
import type { Project } from "../../../project/open.ts";
import { modelSource } from "../../../project/vector-index.ts";
import { ThreadPool } from "../../../runtime/threads/pool.ts";
import { UserError } from "../../../schemas/errors.ts";
import { DEFAULT_SETTINGS } from "../../../schemas/settings/index.ts";
import type { ImageRow } from "../../rows/images.ts";
import { encode, type ImageFile, openImage } from "../image-files.ts";

/** A missed face is worse than a needless blur, so the project's face settings do not apply. */
const EVERY_FACE: FaceRules = {
  ...DEFAULT_SETTINGS,
  minFaceScore: 0.3,
  minFaceSide: 0,
  maxFaceYaw: 180,
  maxFacePitch: 180,
  faceCrops: false,
};
/** Added on each side of a face, as a fraction of its size, to cover the hair, ears and chin. */
const MARGIN = 0.3;
/** A face is downsampled to this many pixels a side. Unlike a Gaussian blur, that cannot be undone. */
const CELLS = 4;

export interface Blurrer {
  blur(bytes: Buffer, image: ImageRow, accepted: string[]): Promise<ImageFile>;
  close(): Promise<void>;
}

export function openBlurrer(project: Project): Blurrer {
  const pool = new ThreadPool(project.settings.state.current.workers ?? availableParallelism());
  let model: Promise<FaceModel> | undefined;
  const explain = (error: unknown): never => {
    throw error instanceof UserError ? new UserError(`--share needs the face model to blur. ${error.message}`) : error;
  };
  return {
    async blur(bytes, image, accepted) {
      model ??= obtainFaceModel(modelSource(project)).catch(explain);
      const images = [{ bytes, width: image.width, height: image.height }];
      const job = { images, model: await model, device: "cpu", rules: EVERY_FACE } as const;
      const [detected = []] = await (await pool.bind(DETECT))(job);
      return blurred(bytes, image, [...detected.map(({ face }) => face), ...(image.faces ?? [])], accepted);
    },
    close: () => pool.close(),
  };
}

/** The first frame, upright, without metadata, and with the boxes blurred. */
export async function blurred(
  bytes: Buffer,
  image: Size & { format: string },
  boxes: Box[],
  accepted: string[],
): Promise<ImageFile> {
  const { data, info } = await openImage(bytes)
    .flatten({ background: "white" })
    .raw()
    .toBuffer({ resolveWithObject: true });
  const raw = { width: info.width, height: info.height, channels: info.channels };
  const whole = (): Sharp => sharp(data, { raw, limitInputPixels: false });
  const patches = [];
  for (const box of boxes) {
    const { left, top, width, height } = cropRegion(box, MARGIN, raw);
    if (width === 0 || height === 0) continue;
    const cells = await whole()
      .extract({ left, top, width, height })
      .resize(CELLS, CELLS, { fit: "fill" })
      .png()
      .toBuffer();
    const input = await sharp(cells).resize(width, height, { fit: "fill", kernel: "cubic" }).png().toBuffer();
    patches.push({ input, left, top });
  }
  return encode(whole().composite(patches).removeAlpha(), image.format, accepted);
}
