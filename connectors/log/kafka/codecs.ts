import kafkajs from "kafkajs";

/** Java producers wrap snappy blocks in this framing: 16 bytes of header, then each block after its length. */
const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEADER_BYTES = 16;

async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const { uncompressSync } = await import("snappy");
  const uncompress = (block: Buffer): Buffer => uncompressSync(block, { asBuffer: true }) as Buffer;
  if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return uncompress(bytes);
  const blocks = [];
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(uncompress(bytes.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat(blocks);
}

/** kafkajs knows only gzip, and anyone may produce seeds with any compression. gleaner itself writes none. */
export function registerCodecs(): void {
  const { CompressionCodecs, CompressionTypes } = kafkajs;
  const reading = (decompress: (bytes: Buffer) => Promise<Buffer>) => () => ({ decompress });
  CompressionCodecs[CompressionTypes.Snappy] = reading(unsnappy);
  CompressionCodecs[CompressionTypes.LZ4] = reading(async (bytes) => (await import("lz4-napi")).decompressFrame(bytes));
  CompressionCodecs[CompressionTypes.ZSTD] = reading(async (bytes) =>
    Buffer.from((await import("fzstd")).decompress(bytes)),
  );
}
