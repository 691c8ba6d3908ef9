# Trains a nano detector from scratch, and after each epoch gives its boxes on some photos, with the time spent training.
import json
import sys
import time
from pathlib import Path

from ultralytics import YOLO

job = json.loads(sys.argv[1])
rows, clock = [], {"start": time.perf_counter(), "scoring": 0}


def look(trainer):
    now = time.perf_counter()
    results = YOLO(trainer.last).predict(job["photos"], imgsz=448, conf=0.05, verbose=False)
    boxes = [[[*box.xywh[0].tolist(), box.conf.item()] for box in result.boxes] for result in results]
    rows.append({"seconds": now - clock["start"] - clock["scoring"], "boxes": boxes})
    clock["scoring"] += time.perf_counter() - now


model = YOLO("yolo11n.yaml")
model.add_callback("on_model_save", look)
model.train(data=job["data"], time=job["minutes"] / 60, imgsz=448, device="cpu", val=False, plots=False, project=Path.cwd())
print("RESULT", json.dumps(rows))
