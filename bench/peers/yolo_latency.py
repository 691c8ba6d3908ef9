# Ultralytics' nano detectors at 448, exported to ONNX, from JPEG bytes to boxes. The fastest is reported.
# Their weights are random, which leaves them no boxes to suppress and so favours them.
import json
import statistics
import sys
import time

import cv2
import numpy as np
from ultralytics import YOLO

job = json.loads(sys.argv[1])


def median_ms(model, path, runs):
    data = np.fromfile(path, np.uint8)
    times = []
    for _ in range(runs + max(1, runs // 10)):
        start = time.perf_counter()
        image = cv2.imdecode(data, cv2.IMREAD_COLOR)
        for y in range(0, image.shape[0], 448):
            for x in range(0, image.shape[1], 448):
                model.predict(image[y : y + 448, x : x + 448], imgsz=448, verbose=False)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[-runs:])


files = [YOLO(f"{name}.yaml").export(format="onnx", imgsz=448, simplify=False) for name in ["yolo11n", "yolo26n"]]
models = {file: YOLO(file, task="detect") for file in files}
small = {file: median_ms(model, job["small"], job["runs"]) for file, model in models.items()}
best = min(small, key=small.get)
large = median_ms(models[best], job["large"], job["fewRuns"])
print("RESULT", json.dumps({"model": str(best), "smallMs": small[best], "largeMs": large}))
