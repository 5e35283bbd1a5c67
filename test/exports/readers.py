"""Reads a folder of exports with the tools that their users use, and prints what each tool saw as JSON."""

import csv
import io
import json
import sys
import zipfile
from pathlib import Path

import datasets
import duckdb
import pyarrow.parquet as pq
import webdataset
from PIL import Image
from warcio.archiveiterator import ArchiveIterator

out = Path(sys.argv[1])
datasets.disable_progress_bars()


def load(*args, **options):
    return datasets.load_dataset(*args, split="train", **options)


def parquet(path):
    table = pq.read_table(path)
    return {
        "rows": table.to_pylist(),
        "types": {field.name: str(field.type) for field in table.schema},
        "duckdb": len(duckdb.read_parquet(str(path)).select("url").fetchall()),
        "datasets": len(load("parquet", data_files=str(path))) if len(table) else 0,
    }


def warc(path):
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream, check_digests="raise"):
            body = record.content_stream().read().decode()
            if record.rec_type == "response":
                fields = record.rec_headers
                yield [fields.protocol, fields["WARC-Target-URI"], record.digest_checker.passed, body]


def kohya(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        for name in archive.namelist():
            if Path(name).suffix not in (".txt", ".md"):
                size = Image.open(io.BytesIO(archive.read(name))).size
                yield [name, size, archive.read(str(Path(name).with_suffix(".txt"))).decode()]


shards = sorted(str(path) for path in (out / "shards").glob("*.tar"))
samples = webdataset.WebDataset(shards, shardshuffle=False).decode("pil").to_tuple("jpg", "txt", "json")
with (out / "posts.csv").open(encoding="utf-8-sig", newline="") as lines:
    sheet = list(csv.DictReader(lines))

seen = {
    "parquet": {path.stem: parquet(path) for path in out.glob("*.parquet")},
    "csv": sheet,
    "jsonl": list(load(str(out / "posts"))["text"]),
    "gzipped": len(load("json", data_files=str(out / "chunks.jsonl.gz"))),
    "warc": list(warc(out / "pages.warc.gz")),
    "kohya": list(kohya(out / "kohya.zip")),
    "shards": len(shards),
    "webdataset": [[image.size, text, row["url"]] for image, text, row in samples],
    "shardsInDatasets": [row["jpg"].size for row in load(str(out / "shards"))],
    "imagefolder": [[row["image"].size, row["text"], row["url"]] for row in load("imagefolder", data_dir=str(out / "folder"))],
}
print(json.dumps(seen, default=lambda time: time.isoformat()))
