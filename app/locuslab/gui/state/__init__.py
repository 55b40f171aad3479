"""The models that the views watch: the document, its solve, the cursor and what is remembered."""
