# panel.jpg is image 0 of `boltsight generate panel.yaml --count 1 --seed 625`, and panel.json is its label.
extends: fasteners

image:
  sizePx: [800, 600]

workpiece:
  shapes: { rectangle: 1 }
  longSideMm: 300
  aspect: 1.5
  thicknessMm: 8
  liftMm: 0
  chipped: 0
  rounded: 0
  bevelled: 1
  otherSide: 0
  textures: { paint: 1, brushed: 1 }
  sheen: [0.1, 0.2]
  lattice: 0
  holes: 4
  marks: 0

table:
  textures: { wood: 1, brushed: 1 }
  sheen: [0.1, 0.3]
  holes: 0
  marks: 0
  lattice: 0
  lookalike: 0
  border: 0

camera:
  fovDeg: 40
  elevationDeg: [46, 52]
  yawDeg: [-14, -8]
  span: 0.84
  rollDeg: 0
  aim: 0
  distortion: 0
  edgesInFrame: 1

bolts:
  count: 8
  kinds: { shank: 3, hex: 2, flange: 2, socket: 2, nut: 2 }
  sizes: [M8, M10]
  diameterPx: 16.8
  finishes: { zinc: 2, stainless: 2, black-oxide: 1, yellow: 1 }
  alike: 0
  sideLit: 0
  shankDiameters: [2, 3]
  leanDeg: 0
  proud: 0
  loose: 0
  onTable: 0
  neighbour: 0
  inRows: 0

clutter: { distractors: 0, objects: 0, cables: 0, acrossEdge: 0, hiddenEdge: 0 }

lights:
  shadow: [0.2, 0.35]

sensor:
  exposure: 1
  whiteBalance: 0
  blackLevel: 0
  vignette: 0.15
  blurPx: 0.5
  sharpen: 0.2
  noise: 1
  monochrome: 0
  jpegQuality: 90
