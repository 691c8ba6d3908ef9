uniform highp sampler2DArray pictures;
uniform vec3 dapple; // features a millimetre, depth, sharpness

float shadeAt(vec2 pointMm) {
  return 1.0 - dapple.y * clamp((noiseAt(pointMm * dapple.x).r - 0.5) * dapple.z + 0.4, 0.0, 1.0);
}

// How much of the wear's colour shows, and the slope of the roughened surface. `place` is in features.
vec3 wearAt(vec2 place, float coverage, float softness, float roughness) {
  vec4 broad = noiseAt(place * 0.0013), fine = noiseAt(place * 0.0047 + 0.3);
  float level = 0.6 * broad.b + 0.3 * fine.b + 0.1 * fine.g;
  float share = coverage > 0.0 ? inside(0.7 - 0.4 * coverage - level, 0.5 * softness + 0.01) : 0.0;
  return vec3(share, roughness * (0.5 + share) * (vec2(fine.g, broad.g) - 0.5));
}
