"""Stand in for the window's event loop, so that background jobs can be tested without Qt."""

import queue


class Mailbox(queue.SimpleQueue):
    """Give `put` to a `Runner` as its `deliver`."""

    def until(self, condition):
        """Make the delivered calls until a condition holds. The time allowed only stops a hang."""
        while not condition():
            self.get(timeout=60)()
