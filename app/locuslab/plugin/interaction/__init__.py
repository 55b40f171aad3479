"""How the user changes a study: by handles, tools and commands."""
