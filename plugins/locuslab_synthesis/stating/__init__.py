"""How a task is stated: its keys, the tools and handles that edit them, and the `Task` that they mean."""
