# Has pycocotools and Ultralytics use our exports, and reports what they made of them.
import json
import logging
import sys

from pycocotools import mask
from pycocotools.coco import COCO
from ultralytics import YOLO
from ultralytics.utils import LOGGER

job = json.loads(sys.argv[1])
coco = COCO(job["coco"])
labels = list(coco.anns.values())
gaps = [abs(a - b) for it in labels for a, b in zip(mask.toBbox(coco.annToRLE(it)), it["bbox"])]
areas_agree = all(coco.annToMask(it).sum() == it["area"] for it in labels)

warnings = []
handler = logging.Handler(logging.WARNING)
handler.emit = lambda record: warnings.append(record.getMessage())
LOGGER.addHandler(handler)
for model, data in [("yolo11n.yaml", job["detection"]), ("yolo11n-pose.yaml", job["pose"])]:
    YOLO(model).train(data=data, epochs=1, imgsz=160, batch=8, workers=0, device="cpu", plots=False, project=job["out"])
print("RESULT", json.dumps({"labels": len(labels), "boxGapPx": max(gaps), "areasAgree": areas_agree, "warnings": warnings}))
