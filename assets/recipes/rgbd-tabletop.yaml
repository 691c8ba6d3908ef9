# The dataset of Liang, Zhou and Zhang, "Object Localization with CNN", which is private, as they describe it.
# Its sizes, counts and split are theirs. The items, the camera and the depth sensor are ours.
extends: fasteners

samples: { count: 3600, validation: 300, test: 300 }

image:
  sizePx: [299, 299]

workpiece:
  shapes: { none: 1 }

table:
  textures: { paint: 2, enamel: 3, wood: 3, speckled: 1 }
  lattice: 0
  holes: 0
  marks: 0
  border: 0

camera:
  fovDeg: 45
  positionMm: [[-30, 30], [-330, -270], [620, 680]]
  rollDeg: 0
  aim: 0
  distortion: 0

items:
  count: [10, 20]
  sizePx: null
  ownColours: 1
  catalogue: 55
  target: item-01

clutter:
  distractors: 0
  objects: 0
  cables: 0

lights:
  tint: [0.05, 0.3]
  shadow: [0.1, 0.45]

sensor:
  exposure: [0.85, 1.15]
  blurPx: [0.35, 0.6]
  monochrome: 0
  jpegQuality: 92

depth:
  write: true
  stepMm: 0.1
