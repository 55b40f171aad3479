"""The viewport: one widget and one painter for planar and spatial scenes, on screen and in files.

OpenGL, where there is any, draws only the meshes and the curves among them, into an image. The axes,
markers and handles are painted over that, so the cursor can move without the meshes being drawn again.
"""
