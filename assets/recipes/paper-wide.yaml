# The bolt paper's board, camera and bolts, so that its networks can learn it, with the materials, holes, light and
# sensor of `fasteners` beside the paper's own.
extends: fasteners

samples: { count: 75000, validation: 7500 }
mix:
  - { share: 2, bolts: { count: 1 } }
  - { share: 1, bolts: { count: 2 } }
  - share: 2
    workpiece: &workpiece { textures: { solid: 1, marble: 1, gradient: 1 }, lattice: 0, holes: 0, marks: 0 }
    table: &table { textures: { solid: 1, marble: 1, gradient: 1 }, lattice: 0, holes: 0, marks: 0, border: 0 }
    bolts: { count: 1, finishes: &finishes { solid: 1, marble: 1, gradient: 1 } }
    clutter: &clutter { distractors: [0, 8], shapes: { cube: 1, sphere: 1, cylinder: 1, cone: 1 }, boltLike: true }
    sensor: &sensor { blurPx: [0, 0.5], monochrome: 0, jpegQuality: 92 }
  - {
      share: 1,
      workpiece: *workpiece,
      table: *table,
      bolts: { count: 2, finishes: *finishes },
      clutter: *clutter,
      sensor: *sensor,
    }

workpiece:
  shapes: { rectangle: 1 }
  longSideMm: 305
  aspect: 1
  thicknessMm: [3, 8]
  liftMm: [0, 8]
  lattice: 0.8

camera:
  fovDeg: [35, 40]
  positionMm: [[-76, 76], [-457, -305], [305, 457]]
  rollDeg: [-2, 2]
  aim: [{ share: 1, range: 0 }, { share: 3, range: [0.1, 0.55] }] # a camera set up by hand is not aimed at the centre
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
  objects: 0
  cables: 0
  acrossEdge: 0
  hiddenEdge: 0
