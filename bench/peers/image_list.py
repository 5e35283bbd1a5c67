"""img2dataset on a list of URLs, for bench/images.mjs: download, sha256, and a JPEG of at most 256 pixels.

Arguments: a file of URLs, and the folder to write.
"""

import json
import os
import sys
from pathlib import Path

# One of its libraries would otherwise ask the internet for a newer version of itself.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

from img2dataset import download

if __name__ == "__main__":
    urls, out = sys.argv[1], Path(sys.argv[2])
    cores = os.cpu_count()
    download(
        urls,
        output_folder=str(out),
        resize_mode="keep_ratio_largest",
        resize_only_if_bigger=True,
        processes_count=cores,
        thread_count=max(1, 8 // cores),
        # A process takes a whole shard, so the usual 10,000 would leave all but one core idle.
        number_sample_per_shard=-(-len(Path(urls).read_text().split()) // cores),
    )
    images = sum(json.loads(stats.read_text())["successes"] for stats in out.glob("*_stats.json"))
    (out / "images.jsonl").write_text("{}\n" * images)
