"""The image job in Python, for bench/images.mjs: download, hash, deduplicate, detect, and store with a thumbnail.

It decodes each file once and runs on one thread, so that it wastes no CPU time.
Arguments: a file of URLs, YuNet's file, and the folder to write.
"""

import hashlib
import io
import json
import sys
from pathlib import Path

import cv2
import imagehash
import numpy as np
import urllib3
from PIL import Image, ImageOps

urls, model, out = Path(sys.argv[1]).read_text().split(), sys.argv[2], Path(sys.argv[3])
out.mkdir()
cv2.setNumThreads(1)
detector = cv2.FaceDetectorYN.create(model, "", (640, 640), 0.6, 0.3, 5000)
http = urllib3.PoolManager()
originals = []

with open(out / "images.jsonl", "w") as rows:
    for url in urls:
        body = http.request("GET", url).data
        sha256 = hashlib.sha256(body).hexdigest()
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(body))).convert("RGB")
        phash = int(str(imagehash.phash(image)), 16)
        scale = min(1, 640 / max(image.size))
        size = [max(1, round(side * scale)) for side in image.size]
        small = cv2.resize(np.asarray(image), size, interpolation=cv2.INTER_AREA)
        faces = None
        if all((phash ^ other).bit_count() > 6 for other in originals):
            originals.append(phash)
            detector.setInputSize(size)
            found = detector.detect(cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1]
            faces = [] if found is None else found.tolist()
        (out / sha256).write_bytes(body)
        thumbnail = Image.fromarray(small)
        thumbnail.thumbnail((256, 256))
        thumbnail.save(out / f"{sha256}.jpg", quality=75)
        print(json.dumps({"url": url, "sha256": sha256, "phash": f"{phash:016x}", "faces": faces}), file=rows)
