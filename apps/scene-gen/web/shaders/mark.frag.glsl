in vec4 placeOverZ;
flat in vec4 a, b, c, d, e;

out vec4 pixelColour;

void main() {
  vec3 place = placeOverZ.xyz / placeOverZ.w;
  vec2 halfSizeMm = a.xy, softnessMm = a.zw, opacity = b.xy;
  float cornerMm = b.z;

  vec2 fromCorner = abs(place.xy) - halfSizeMm + cornerMm;
  float gapMm = length(max(fromCorner, 0.0)) + min(max(fromCorner.x, fromCorner.y), 0.0) - cornerMm;
  float progress = clamp(0.5 + 0.5 * place.x / halfSizeMm.x, 0.0, 1.0);
  float softMm = mix(softnessMm.x, softnessMm.y, progress);
  float alpha = mix(opacity.x, opacity.y, progress);

#ifdef SHADOW
  gapMm = d.x > 0.0 ? abs(gapMm + d.x * 0.5) - d.x * 0.5 : gapMm;
  pixelColour = vec4(c.rgb * lightFromAbove, alpha * (1.0 - smoothstep(-softMm, softMm, gapMm)));
#else
  float raggedMm = b.w, strokeMm = d.x, letterMm = d.y, seed = e.z;
  vec2 letterPlace = ((place.xy + halfSizeMm) / (letterMm * vec2(0.7, 1.0)) + floor(seed * vec2(16.0, 256.0))) / 16.0;
  vec4 noise = noiseAt(letterMm > 0.0 ? letterPlace : place.xy / (raggedMm * 40.0 + 1e-3) + seed * vec2(1.0, 17.0));
  gapMm += (noise.b - 0.5) * 2.0 * raggedMm;
  gapMm = strokeMm > 0.0 ? abs(gapMm + strokeMm * 0.5) - strokeMm * 0.5 : gapMm;
  softMm += 0.4 * (length(dFdx(place.xy)) + length(dFdy(place.xy)));
  alpha *= letterMm > 0.0 ? noise.a : 1.0;
  pixelColour = vec4(c.rgb * lightFromAbove * place.z, alpha * (1.0 - smoothstep(-softMm, softMm, gapMm)));
#endif
}
