# Section 3.2 of Ameperosa and Bhounsule (IDETC2019-97393), with its exact ranges.
# Lines marked "ours" fill in what the paper leaves open.
extends: fasteners

# 50,000 images with one bolt and 25,000 with two, of which a tenth check the training.
samples: { count: 75000, validation: 7500 }
mix:
  - { share: 2, bolts: { count: 1 } }
  - { share: 1, bolts: { count: 2 } }

workpiece:
  shapes: { rectangle: 1 }
  longSideMm: 305
  aspect: 1
  thicknessMm: 5 # ours
  liftMm: 0
  chipped: 0
  rounded: 0
  bevelled: 0
  otherSide: 0
  textures: { solid: 1, marble: 1, gradient: 1 }
  sheen: [0, 0.6] # reflectivity
  lattice: 0
  holes: 0
  marks: 0

table:
  textures: { solid: 1, marble: 1, gradient: 1 }
  sheen: [0, 0.6]
  lattice: 0
  holes: 0
  marks: 0
  lookalike: 1
  border: 0

camera:
  fovDeg: [35, 40]
  positionMm: [[-76, 76], [-457, -305], [305, 457]]
  span: 1
  rollDeg: 0
  aim: 0
  distortion: 0

bolts:
  kinds: { shank: 1 }
  sizes: [M6]
  finishes: { solid: 1, marble: 1, gradient: 1 }
  reflectivity: [0, 0.6]
  alike: 0
  shankDiameters: [2, 4.1666] # up to 25 mm; the lower bound is ours
  leanDeg: 0
  endOn: 1
  camouflaged: 1
  sideLit: 0
  washer: 0
  loose: 0
  onTable: 0
  neighbour: 0
  inRows: 0

clutter:
  distractors: [0, 8]
  shapes: { cube: 1, sphere: 1, cylinder: 1, cone: 1 }
  boltLike: true
  objects: 0
  cables: 0
  acrossEdge: 0
  hiddenEdge: 0

lights:
  rig: key-and-back
  brightness: [0.6, 1.2] # ours
  distanceMm: 2130
  aimDeg: [0, 10]
  shadow: [0.15, 0.45] # ours

sensor:
  exposure: 1
  autoExposure: 0
  whiteBalance: 0
  blackLevel: 0
  vignette: 0
  blurPx: 0
  sharpen: 0
  noise: [0, 4] # named in the abstract; the range is ours
  monochrome: 0
  jpegQuality: 92
