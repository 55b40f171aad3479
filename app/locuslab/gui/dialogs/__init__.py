"""The gallery, the help, and the dialogs for plugins and for solving at one value."""
