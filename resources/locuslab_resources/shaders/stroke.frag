uniform mediump vec4 colour;
uniform mediump vec2 edge; // half the width, and the device's pixels for each of ours
varying mediump float across;

void main() {
    gl_FragColor = colour * clamp((edge.x - abs(across)) * edge.y + 0.5, 0.0, 1.0);
}
