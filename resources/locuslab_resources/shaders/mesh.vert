// Lit at the vertices, which is all that a fine mesh needs and keeps a software renderer quick.
attribute vec3 position;
attribute vec3 detail; // the normal
uniform mat4 place; // to clip coordinates
uniform mat3 turn; // to the camera's basis
uniform vec3 light;
uniform vec2 spread; // the tangents of half the field of view, across and up: zero without perspective
uniform vec4 colour;
varying mediump vec4 shade;

void main() {
    gl_Position = place * vec4(position, 1.0);
    vec3 normal = normalize(turn * detail + vec3(0.0, 0.0, 1e-20));
    vec3 eye = normalize(vec3(-gl_Position.xy * spread, gl_Position.w));
    float towards = dot(normal, eye);
    float facing = abs(towards);
    // Both sides are lit alike. The turn from one to the other is eased, or the outline would be ragged.
    float side = clamp(towards * 4.0, -1.0, 1.0);
    float diffuse = max(side * dot(normal, light), 0.0);
    float gloss = pow(max(side * dot(normal, normalize(light + eye)), 0.0), 24.0);
    // Like glass, a translucent surface is denser where it is seen at a slant.
    float alpha = min(colour.a * (1.0 + 0.9 * (1.0 - facing) * (1.0 - facing)), 1.0);
    shade = vec4(min(colour.rgb * (0.58 + 0.48 * diffuse) + 0.16 * gloss, 1.0) * alpha, alpha);
}
