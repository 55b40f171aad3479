// Lit at the vertices, which is all that a fine mesh needs and keeps a software renderer quick.
attribute vec3 position;
attribute vec3 detail; // the normal
uniform mat4 place;
uniform mat4 turn;
uniform vec3 light;
uniform vec4 colour;
varying mediump vec4 shade;

void main() {
    gl_Position = place * vec4(position, 1.0);
    vec3 normal = normalize((turn * vec4(detail, 0.0)).xyz + vec3(0.0, 0.0, 1e-20));
    float facing = abs(normal.z);
    // Both sides are lit alike. The turn from one to the other is eased, or the outline would be ragged.
    float side = clamp(normal.z * 4.0, -1.0, 1.0);
    float diffuse = max(side * dot(normal, light), 0.0);
    float gloss = pow(max(side * dot(normal, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 24.0);
    // Like glass, a translucent surface is denser where it is seen at a slant.
    float alpha = min(colour.a * (1.0 + 0.9 * (1.0 - facing) * (1.0 - facing)), 1.0);
    shade = vec4(min(colour.rgb * (0.58 + 0.48 * diffuse) + 0.16 * gloss, 1.0) * alpha, alpha);
}
