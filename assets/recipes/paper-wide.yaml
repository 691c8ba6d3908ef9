# The bolt paper's board, camera and bolts, so that its networks can learn it, with the materials, holes, light and
# sensor of `fasteners`.
extends: fasteners

samples: { count: 75000, validation: 7500 }
mix:
  - { share: 2, bolts: { count: 1 } }
  - { share: 1, bolts: { count: 2 } }

workpiece:
  shapes: { rectangle: 1 }
  longSideMm: 305
  aspect: 1
  thicknessMm: [3, 8]
  liftMm: [0, 8]

camera:
  fovDeg: [35, 40]
  positionMm: [[-76, 76], [-457, -305], [305, 457]]
  rollDeg: [-2, 2]
  aim: [0, 0.15]
  distortion: 0

bolts:
  kinds: { shank: 1 }
  sizes: [M6]
  shankDiameters: [2, 4.1666]
  washer: 0
  loose: 0
  onTable: 0
  neighbour: 0
  inRows: 0

clutter:
  acrossEdge: 0
  hiddenEdge: 0
