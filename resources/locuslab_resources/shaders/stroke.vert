attribute vec3 position;
attribute float detail; // pixels from the middle of the stroke
varying mediump float across;

void main() {
    gl_Position = vec4(position, 1.0);
    across = detail;
}
