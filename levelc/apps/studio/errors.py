"""Failures that the page treats differently from the command."""

from levelc.base.errors import Unsatisfied


class NoLayout(Unsatisfied):
    """A step stopped every draft, so no `place` or `require` line was missed by any."""
