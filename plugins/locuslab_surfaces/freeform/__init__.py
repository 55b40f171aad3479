"""NURBS surfaces, and the faces of CAD files."""
