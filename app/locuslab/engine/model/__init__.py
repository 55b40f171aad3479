"""Variables, systems of equations, and their recording as a tape that the kernels run."""
