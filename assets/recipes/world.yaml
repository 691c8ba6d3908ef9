# Fasteners wherever they are found: on plates, on rusty structures outdoors, in wood, and loose among clutter.
extends: fasteners

samples: { count: 14000, validation: 400 }

workpiece:
  textures: { paint: 30, enamel: 18, speckled: 8, brushed: 18, wood: 8, fibreboard: 6, streaked: 4, blotched: 8 }
  worn: 0.2

table:
  worn: 0.2

bolts:
  kinds: { hex: 26, flange: 8, socket: 12, pan: 12, countersunk: 8, dome: 2, nut: 24, cap: 4 }
  finishes: { zinc: 30, stainless: 22, dull: 15, black-oxide: 20, yellow: 8, rusty: 3, painted: 1 }
  worn: 0.3
  recessed: 0.08

lights:
  surroundings: 0.8
  tint: [0.03, 0.2]

mix:
  # Plates to be measured, as in `fasteners`.
  - share: 10
    workpiece:
      textures: { paint: 44, enamel: 4, speckled: 8, brushed: 18, wood: 9, fibreboard: 12, streaked: 4, blotched: 6 }
      worn: 0.05
    table: { worn: 0.05, printed: 0.05, lattice: 0.6 }
    bolts:
      kinds: { shank: 80, hex: 17, flange: 10, socket: 13, pan: 7, countersunk: 3, nut: 10 }
      worn: 0.08
      camouflaged: 0.12
      recessed: 0.02
      loose: 0.08
      sideLit: 0.45
      looseWashers: [{ share: 5, range: 0 }, { share: 1, range: [1, 4] }]
    clutter: { things: [{ share: 4, range: 0 }, { share: 1, range: [1, 8] }] }
    lights:
      surroundings: 0.4
      tint: 0.08
      shadow: [{ share: 5, range: [0, 0.06] }, { share: 4, range: [0.06, 0.35] }, { share: 1, range: [0.35, 0.65] }]

  # Brackets and flanges outdoors, seen from any side.
  - share: 6
    workpiece:
      shapes: { rectangle: 5, disc: 2, lid: 2, pair: 1 }
      longSideMm: [150, 400]
      aspect: [1, 4]
      thicknessMm: [2, 25]
      liftMm: [0, 40]
      otherSide: 0.15
      sheen: [0, 0.5]
      lattice: 0.06
      holes: [0, 4]
      marks: [0, 25]
      printed: 0.2
      worn: 0.7
    table: { lattice: 0.15, holes: [0, 3], printed: 0.75, worn: 0.4, lookalike: 0.6 }
    camera:
      fovDeg: [15, 55]
      elevationDeg: [{ share: 2, range: [18, 40] }, { share: 5, range: [40, 75] }, { share: 4, range: [75, 90] }]
      yawDeg: [-180, 180]
      span: [0.75, 2]
      rollDeg: [{ share: 1, range: [-20, 20] }, { share: 2, range: [-180, 180] }]
    bolts:
      count: [6, 13]
      diameterPx: [{ share: 3, range: [7, 14] }, { share: 5, range: [14, 26] }, { share: 1, range: [26, 60] }]
      finishes: { zinc: 14, stainless: 14, dull: 18, black-oxide: 8, yellow: 3, rusty: 14, matching: 25 }
      alike: 0.1
      worn: 0.65
      camouflaged: 1
      proud: 0.06
      washer: 0.55
      loose: 0
      onTable: 0 # lost in such a background, a bolt would teach that anything may be one
      neighbour: 0.05
    clutter: { things: [0, 14], fittings: [0, 6], cables: [0, 2], acrossEdge: 0.1, hiddenEdge: 0 }
    lights: { shadow: [0.1, 0.6], dappled: 0.3 }

  # Bolts and washers tipped out on a bench, in a cluttered room.
  - share: 5
    workpiece:
      shapes: { rectangle: 1 }
      longSideMm: [250, 600]
      aspect: [1, 1.6]
      textures: { paint: 4, enamel: 5, wood: 1, brushed: 1, speckled: 1 }
      lattice: 0
      holes: 0
      marks: [0, 10]
      sheets: [{ share: 1, range: 0 }, { share: 1, range: [1, 6] }]
      worn: 0.05
    table: { lattice: 0, holes: 0, printed: 0.5 }
    camera:
      {
        fovDeg: [15, 45],
        elevationDeg: [{ share: 3, range: [19, 45] }, { share: 2, range: [45, 90] }],
        span: [0.75, 1.6],
      }
    sensor: { blurPx: [0.5, 1.4] }
    bolts:
      count: [8, 14]
      kinds: { hex: 60, flange: 8, socket: 14, pan: 10, countersunk: 6, dome: 2 }
      diameterPx: [7, 20]
      finishes: { zinc: 35, stainless: 22, dull: 24, black-oxide: 9, yellow: 6, rusty: 4 }
      alike: 0
      mixedSizes: 0.8
      worn: 0.15
      camouflaged: 0.7
      sideLit: 0.15
      loose: 1
      onTable: 0
      piled: 0.3
      looseWashers: [6, 16]
      looseDiameters: [{ share: 2, range: [1.3, 4] }, { share: 1, range: [4, 14] }]
    clutter: { things: [4, 22], thingSize: [0.05, 0.25], hiddenEdge: 0 }

  # Heads among empty holes, from above: screws in wood, and a robot cell's flange.
  - share: 2
    workpiece:
      textures: { wood: 5, fibreboard: 2, paint: 2 }
      lattice: 0
      holes: [6, 20]
      marks: [0, 25]
    camera: { elevationDeg: [55, 90], span: [0.9, 2], rollDeg: [-180, 180] }
    bolts:
      kinds: { countersunk: 5, pan: 3, hex: 1 }
      diameterPx: [8, 34]
      alike: 0
      camouflaged: 0.6
      proud: 0.1
      washer: 0.05
      loose: 0
    lights: { tint: [0.05, 0.35] }
  - share: 1
    workpiece: { shapes: { disc: 1, lid: 1, rectangle: 1 }, holes: [2, 16] }
    table: { lattice: 0.8 }
    camera: { elevationDeg: [75, 90] }
    bolts: { diameterPx: [6, 18], loose: 0, inRows: 0.7, filled: [0.4, 0.85], proud: 0.05 }
    sensor: { monochrome: 0.5 }

  # Rooms full of other things.
  - share: 2
    workpiece: { shapes: { rectangle: 1 }, printed: 0.6, lattice: 0.1 }
    camera: { span: [0.3, 0.6] }
    table: { printed: 0.9, lattice: 0.1 }
    bolts: { count: [0, 4], onTable: 0 }
    clutter: { things: [30, 60], thingSize: [0.04, 0.18], cables: [1, 5] }
