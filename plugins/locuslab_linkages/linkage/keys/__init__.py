"""The keys of a linkage's study, from which its form, its validation and its file format follow."""
