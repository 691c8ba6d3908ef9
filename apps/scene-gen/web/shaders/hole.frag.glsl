in vec4 placeOverZ;
flat in vec4 a, b, c, d, e;

out vec4 pixelColour;

void main() {
  vec3 place = placeOverZ.xyz / placeOverZ.w;
  float radiusMm = d.w, seed = e.z;
  vec2 offset = place.xy / radiusMm;
  vec2 outward = normalize(offset + 1e-6);
  float pixel = length(vec2(dot(dFdx(offset), outward), dot(dFdy(offset), outward))) + 1e-4;
  float tear = (noiseAt(outward * 0.04 + seed * vec2(1.0, 17.0)).b - 0.5) * 1.5 * d.z;
  vec4 hole = shadeHole(offset, e.xy, pixel, tear, a, b, c, d.xy);
  // A torn rim is rough, and darkens towards the hole as a crater does.
  float onRim = clamp((length(offset) - 1.0) * 6.0, 0.0, 1.0) * d.z;
  float fibres = noiseAt(offset * 0.11 + seed).b + 0.5 * noiseAt(vec2(length(offset) * 0.2, seed) + outward * 0.03).b - 0.75;
  hole.rgb *= 1.0 + onRim * (2.2 * fibres - 0.5 / length(offset) + 0.2);
  pixelColour = vec4(hole.rgb * lightFromAbove * place.z, hole.a);
}
