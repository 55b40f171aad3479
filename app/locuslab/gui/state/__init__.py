"""The models that the views watch: the document, its solve, the cursor and what is remembered.

- Start at `session`, which joins `document`, `solve` and `cursor`.
- Moving the cursor: `motion`, `playback` and `stored_pose`.
- What is drawn: `frame`, `extent`, `ghosts` and `study_view`.
- What the form offers: `form_entries`, `slider_marks` and `vocabulary`.
- Work in the background: `study_jobs`, `autosave` and `memory`.
- Between starts: `preferences`.
"""
